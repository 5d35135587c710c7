package encoder

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

// retryAfter is the rest after a failed download.
const retryAfter = 10 * time.Minute

// Source supplies the encoder when it is first wanted, so that a question which needs no model
// pays nothing for it. It is safe for concurrent use. A nil Source never has one.
type Source struct {
	dir      string
	fetch    func() error // nil for a folder that the user named
	progress io.Writer

	mu       sync.Mutex
	encoder  *Encoder
	err      error
	failedAt time.Time
	fetching chan struct{} // closed when the download ends
}

// Folder returns a Source that reads dir.
func Folder(dir string, progress io.Writer) (*Source, error) {
	for _, f := range published {
		if _, err := os.Stat(filepath.Join(dir, f.name)); err != nil {
			return nil, fmt.Errorf("the folder %s has no %s; give --encoder a copy of sentence-transformers/%s, or none", dir, f.name, Name)
		}
	}
	return &Source{dir: dir, progress: progress}, nil
}

// Hub returns a Source that downloads the model into a folder under cache, once. The end of ctx
// stops a download.
func Hub(ctx context.Context, cache string, progress io.Writer) *Source {
	dir := filepath.Join(cache, Name)
	return &Source{dir: dir, progress: progress, fetch: func() error { return download(ctx, hub, published, dir, progress) }}
}

// Ready returns the encoder if its files are here. If not, it starts their download and returns nil.
func (s *Source) Ready() *Encoder {
	if s == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.encoder != nil || s.fetching != nil || (s.err != nil && time.Since(s.failedAt) < retryAfter) {
		return s.encoder
	}
	if s.fetch == nil || !slices.ContainsFunc(published, func(f file) bool { return !f.in(s.dir) }) {
		var err error
		s.encoder, err = Load(s.dir)
		s.record(err)
		return s.encoder
	}
	done := make(chan struct{})
	s.fetching = done
	go func() {
		defer close(done)
		err := s.fetch()
		s.mu.Lock()
		defer s.mu.Unlock()
		s.fetching = nil
		s.record(err)
	}()
	return nil
}

func (s *Source) record(err error) {
	if s.err = err; err == nil || errors.Is(err, context.Canceled) {
		return
	}
	s.err = fmt.Errorf("no encoder, so examples are retrieved by their words: %w; name a copy of it with --encoder DIR, or set --encoder none", err)
	s.failedAt = time.Now()
	fmt.Fprintln(s.progress, "trialbot:", s.err)
}

// Settle waits for a download that is under way, so that a short command does not lose it.
func (s *Source) Settle(ctx context.Context) {
	if s == nil {
		return
	}
	s.mu.Lock()
	done := s.fetching
	s.mu.Unlock()
	if done != nil {
		select {
		case <-done:
		case <-ctx.Done():
		}
	}
}

// Wait returns the encoder, downloading it if need be. A nil Source gives nil and no error.
func (s *Source) Wait(ctx context.Context) (*Encoder, error) {
	if e := s.Ready(); e != nil || s == nil {
		return e, nil
	}
	s.Settle(ctx)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	e := s.Ready()
	s.mu.Lock()
	defer s.mu.Unlock()
	return e, s.err
}
