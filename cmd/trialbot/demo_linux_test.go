package main

import (
	"fmt"
	"net/http"
	"os/exec"
	"regexp"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"trialbot/bot/bottest"
	"trialbot/internal/model"
	"trialbot/internal/model/modeltest"
)

// demoProcess is a running trialbot demo.
type demoProcess struct {
	*exec.Cmd
	t   *testing.T
	url string
}

func startDemo(t *testing.T, dir string, flags ...string) demoProcess {
	cmd, line := startProgram(t, "The demo is at", append([]string{"demo", "--listen", "127.0.0.1:0", "--state", dir}, flags...)...)
	return demoProcess{cmd, t, regexp.MustCompile(`http://[^/]+`).FindString(line)}
}

func (d demoProcess) say(id, text string) (status int) {
	status, _ = httpText(d.t, "POST", d.url+"/api/say", fmt.Sprintf(`{"user":"demo-expert","channel":"demo","thread":%q,"id":%[1]q,"text":%q}`, id, text))
	return status
}

// shows waits until the page has wanted in it exactly n times.
func (d demoProcess) shows(wanted string, n int) {
	d.t.Helper()
	var page string
	if !bottest.Await(func() bool {
		_, page = httpText(d.t, "GET", d.url+"/api/news?user=demo-expert", "")
		return strings.Count(page, wanted) == n
	}) {
		d.t.Fatalf("the page never had %q %d times: %s", wanted, n, page)
	}
}

const anAnswer = "Not reviewed by an expert"

func TestAnAcknowledgedQuestionIsAnsweredAfterAKill(t *testing.T) {
	var hang atomic.Bool
	hang.Store(true)
	play := modeltest.SQL("SELECT DISTINCT trial_id FROM trials WHERE enrolment > 300")
	flags := modeltest.New(t, func(call modeltest.Call) modeltest.Response {
		if hang.Load() {
			return modeltest.Response{Hang: true}
		}
		return play(call)
	}).Flags(model.OpenAI)
	dir := t.TempDir()
	d := startDemo(t, dir, flags...)
	d.say("1", "how many phase 3 trials?")
	d.say("2", "list the hefty trials")
	d.shows("Working on it", 1)
	_ = d.Process.Kill()
	_ = d.Wait()

	hang.Store(false)
	d = startDemo(t, dir, flags...)
	d.shows(anAnswer, 2)
	_ = d.Process.Signal(syscall.SIGTERM)
	if err := d.Wait(); err != nil {
		t.Errorf("after SIGTERM: %v", err)
	}
}

// A limit on the size of the process's files fails its writes as a full disk does.
func TestAFullDiskIsOwnedUpToAndOutlasted(t *testing.T) {
	d := startDemo(t, t.TempDir())
	d.say("1", "how many phase 1 trials?")
	d.shows(anAnswer, 1)
	room := func(bytes uint64) {
		if err := unix.Prlimit(d.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY}, nil); err != nil {
			t.Fatal(err)
		}
	}
	room(0)
	if status := d.say("2", "how many phase 2 trials?"); status != http.StatusServiceUnavailable {
		t.Fatalf("a question that could not be stored got status %d", status)
	}
	d.shows("could not store your question", 1)
	room(unix.RLIM_INFINITY)
	d.say("2", "how many phase 2 trials?")
	d.shows(anAnswer, 2)
}
