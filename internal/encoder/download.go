package encoder

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const hub = "https://huggingface.co/sentence-transformers/" + Name + "/resolve/main/"

// stall is how long a download may go without a byte.
const stall = 15 * time.Second

type file struct {
	name   string
	size   int64
	sha256 string
}

// published pins the files, so that a change on the hub is refused.
var published = []file{
	{vocabFile, 231508, "07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3"},
	{weightsFile, 90868376, "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"},
}

func (f file) in(dir string) bool {
	info, err := os.Stat(filepath.Join(dir, f.name))
	return err == nil && info.Size() == f.size
}

// download fetches into dir the files that it lacks. A file appears whole and verified, or not at all.
func download(ctx context.Context, from string, files []file, dir string, progress io.Writer) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(dir, "lock")) // against another process that does the same
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	for _, f := range files {
		if f.in(dir) {
			continue
		}
		if err := f.fetch(ctx, from+f.name, filepath.Join(dir, f.name), progress); err != nil {
			return fmt.Errorf("cannot download %s: %w", f.name, err)
		}
	}
	return nil
}

func (f file) fetch(ctx context.Context, url, path string, progress io.Writer) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(stall, func() { cancel(errors.New("the server has gone silent")) })
	defer watchdog.Stop()

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the server answered %s", response.Status)
	}
	out, err := os.Create(path + ".part")
	if err != nil {
		return err
	}
	defer os.Remove(out.Name())
	sum := sha256.New()
	m := &meter{file: f, report: progress, watchdog: watchdog}
	_, err = io.Copy(io.MultiWriter(out, sum, m), io.LimitReader(response.Body, f.size+1))
	if err := errors.Join(err, out.Sync(), out.Close()); err != nil {
		return err
	}
	if hex.EncodeToString(sum.Sum(nil)) != f.sha256 {
		return errors.New("its checksum is not the published one")
	}
	return os.Rename(out.Name(), path)
}

// meter reports each fifth of the weights, and holds off the watchdog.
type meter struct {
	file
	done     int64
	report   io.Writer
	watchdog *time.Timer
}

func (m *meter) Write(p []byte) (int, error) {
	m.watchdog.Reset(stall)
	before := m.done
	m.done += int64(len(p))
	if m.name == weightsFile && (before == 0 || 5*m.done/m.size > 5*before/m.size) {
		fmt.Fprintf(m.report, "Downloading the encoder %s: %d%% of %d MB\n", Name, 100*m.done/m.size, m.size/1e6)
	}
	return len(p), nil
}
