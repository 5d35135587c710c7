package bot

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"trialbot/internal/atomicfile"
	"trialbot/internal/dataset"
)

// maxSnapshot is the largest data set that is served from a copy.
const maxSnapshot = 2 << 30

// snapshot copies the data set into dir, unless that copy exists, and returns its path. Serving from
// a copy is what lets the old index answer while the file is overwritten, or after it has gone bad.
func snapshot(data, dir string) (string, error) {
	if err := dataset.Check(data); err != nil {
		return "", err
	}
	parts := []string{data, data + "-wal", data + "-journal"}
	before := stampOf(parts...)
	if before[0] == nil || before[0].Size() > maxSnapshot || before[1] != nil || before[2] != nil {
		return "", errors.New("the data set is too large to copy, or is being written to")
	}
	file, err := os.Open(data)
	if err != nil {
		return "", err
	}
	defer file.Close()
	header := make([]byte, 100) // with SQLite's count of changes
	if _, err := file.ReadAt(header, 0); err != nil {
		return "", err
	}
	path := filepath.Join(dir, seal(data, string(header), fmt.Sprint(before[0].Size(), before[0].ModTime().UnixNano()))+".db")
	if made := stampOf(path)[0]; made != nil && made.Size() == before[0].Size() {
		return path, nil
	}
	return path, atomicfile.Write(path, func(w io.Writer) error {
		if _, err := io.Copy(w, file); err != nil {
			return err
		}
		if !stampOf(parts...).equal(before) {
			return errors.New("the data set changed while it was copied")
		}
		return nil
	})
}

// tidy deletes the files in dir other than the snapshot keep, which may be "".
func tidy(dir string, keep string) {
	entries, _ := os.ReadDir(dir) // what is missed now goes at the next start
	for _, e := range entries {
		path := filepath.Join(dir, e.Name())
		if keep == "" || !strings.HasPrefix(path, keep) {
			_ = os.Remove(path)
		}
	}
}

// stamp describes files, with nil for one that is missing or empty.
type stamp []os.FileInfo

func stampOf(paths ...string) stamp {
	s := make(stamp, len(paths))
	for i, path := range paths {
		if info, err := os.Stat(path); err == nil && info.Size() > 0 {
			s[i] = info
		}
	}
	return s
}

func (s stamp) equal(other stamp) bool {
	return slices.EqualFunc(s, other, func(a, b os.FileInfo) bool {
		if a == nil || b == nil {
			return a == b
		}
		return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
	})
}
