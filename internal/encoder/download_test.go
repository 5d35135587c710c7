package encoder

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

func TestDownloadKeepsOnlyAVerifiedFile(t *testing.T) {
	content := strings.Repeat("weights ", 50_000)
	files := []file{{weightsFile, int64(len(content)), fmt.Sprintf("%x", sha256.Sum256([]byte(content)))}}
	for name, c := range map[string]struct {
		status     int
		body, fail string
	}{
		"right":    {200, content, ""},
		"changed":  {200, strings.ToUpper(content), "checksum"},
		"cut off":  {200, content[:1000], "checksum"},
		"too long": {200, content + content, "checksum"},
		"refused":  {403, "", "403"},
	} {
		t.Run(name, func(t *testing.T) {
			var requests atomic.Int32
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				requests.Add(1)
				w.WriteHeader(c.status)
				_, _ = io.WriteString(w, c.body)
			}))
			defer server.Close()
			dir := t.TempDir()
			var progress strings.Builder
			err := download(t.Context(), server.URL+"/", files, dir, &progress)
			if c.fail != "" {
				left, _ := filepath.Glob(filepath.Join(dir, weightsFile+"*"))
				if err == nil || !strings.Contains(err.Error(), c.fail) || len(left) > 0 {
					t.Fatalf("error %v, and left %v", err, left)
				}
				return
			}
			err = errors.Join(err, download(t.Context(), server.URL+"/", files, dir, &progress))
			got, _ := os.ReadFile(filepath.Join(dir, weightsFile))
			if err != nil || string(got) != content || requests.Load() != 1 || !strings.Contains(progress.String(), "100%") {
				t.Fatalf("error %v, %d bytes, %d requests, progress %q", err, len(got), requests.Load(), progress.String())
			}
		})
	}
}

func TestADownloadDelaysNoQuestionAndIsNotRepeatedAtOnce(t *testing.T) {
	release, fetches := make(chan struct{}), 0
	s := &Source{dir: t.TempDir(), progress: io.Discard, fetch: func() error {
		<-release
		fetches++
		return errors.New("no network")
	}}
	for range 2 {
		if s.Ready() != nil {
			t.Fatal("an encoder from nowhere")
		}
	}
	close(release)
	for range 2 {
		if _, err := s.Wait(t.Context()); err == nil || !strings.Contains(err.Error(), "no network") || fetches != 1 {
			t.Fatalf("error %v after %d downloads", err, fetches)
		}
	}
}
