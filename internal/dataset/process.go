package dataset

import (
	"context"
	"encoding/gob"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"time"
)

// process is a query process as its parent sees it. It runs one query at a time.
type process struct {
	kill context.CancelFunc
	life context.Context // done once the process is killed
	gone chan struct{}   // closed once it has ended
	in   *gob.Encoder
	out  *gob.Decoder
}

// startProcess starts a process that lives no longer than ctx.
func startProcess(ctx context.Context, uri string) (*process, error) {
	self := "/proc/self/exe" // this very program, even after an upgrade has replaced its file
	if _, err := os.Stat(self); err != nil || runtime.GOOS != "linux" {
		if self, err = os.Executable(); err != nil {
			return nil, err
		}
	}
	p := &process{gone: make(chan struct{})}
	p.life, p.kill = context.WithCancel(ctx)
	cmd := exec.CommandContext(p.life, self)
	cmd.Args = []string{"trialbot-query"}
	cmd.Env = []string{childVariable + "=" + uri, "GOMAXPROCS=2"} // and none of the parent's secrets
	if zone, ok := os.LookupEnv("TZ"); ok {
		cmd.Env = append(cmd.Env, "TZ="+zone)
	}
	var out io.Reader
	in, err := cmd.StdinPipe()
	if err == nil {
		out, err = cmd.StdoutPipe()
	}
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		p.kill()
		return nil, err
	}
	p.in, p.out = gob.NewEncoder(in), gob.NewDecoder(out)
	go func() {
		_ = cmd.Wait() // a query under way reports the failure
		p.kill()
		close(p.gone)
	}()
	return p, nil
}

func (p *process) alive() bool { return p.life.Err() == nil }

// run sends r and hands on its rows. The process is killed unless the whole response was read in time.
func (p *process) run(ctx context.Context, r request, timeout time.Duration, header func([]string) error, row func([]any) error) (int, error) {
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	spare := context.AfterFunc(limited, p.kill)
	var part reply
	defer func() {
		if !spare() || !part.Done {
			p.kill()
		}
	}()

	var cells []any
	for err := p.in.Encode(r); err == nil; {
		part = reply{}
		if err = p.out.Decode(&part); err != nil {
			break
		}
		if part.Err != nil {
			return 0, part.Err
		}
		if part.Columns != nil {
			cells = make([]any, len(part.Columns))
			if err := header(part.Columns); err != nil {
				return 0, err
			}
		}
		for rest := part.Cells; rest != ""; {
			for i := range cells {
				cells[i], rest = nextCell(rest)
			}
			if err := row(cells); err != nil {
				return 0, err
			}
		}
		if part.Done {
			return part.Total, nil
		}
	}
	switch {
	case ctx.Err() != nil:
		return 0, interrupted(ctx)
	case limited.Err() != nil:
		return 0, &Error{Kind: Stopped, Message: fmt.Sprintf("the query took longer than %s and was stopped", timeout)}
	}
	return 0, &Error{Kind: Unavailable, Message: "the query's process ended before it did; ask again"}
}

func interrupted(ctx context.Context) error {
	return &Error{Kind: Stopped, Message: "the query was stopped before it finished", cause: ctx.Err()}
}
