package bot

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"go.uber.org/zap"

	"trialbot/internal/state"
	"trialbot/pipeline"
)

// index is a pipeline in service.
type index struct {
	*pipeline.Pipeline
	files  stamp // as they were just before it was opened
	opened time.Time
	users  sync.WaitGroup
}

func (i *index) close() error {
	i.users.Wait()
	return i.Close()
}

// indexes holds the index in service, and the work on the next one.
type indexes struct {
	building sync.Mutex // held for a whole reindex

	mu       sync.Mutex
	current  *index
	progress string // of the reindex under way
	failure  error  // of the last one
	tried    stamp  // the files that it failed on
	failed   time.Time
	seen     stamp // the files at the last look
}

func (s *indexes) lend() (i *index, release func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.current.users.Add(1)
	return s.current, s.current.users.Done
}

func (s *indexes) locked(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
}

// Pipeline lends the pipeline in service, which stays open until release is called.
func (b *Bot) Pipeline() (p *pipeline.Pipeline, release func()) {
	i, release := b.indexes.lend()
	return i.Pipeline, release
}

func (b *Bot) openIndex(ctx context.Context, progress func(done, total int)) (*index, *pipeline.Rechecked, error) {
	files := stampOf(b.config.Watch)
	p, err := b.config.Open(ctx)
	if err != nil {
		return nil, nil, err
	}
	rechecked, err := p.Recheck(ctx, progress)
	if err != nil {
		return nil, nil, errors.Join(fmt.Errorf("cannot re-check the example bank: %w", err), p.Close())
	}
	return &index{Pipeline: p, files: files, opened: time.Now()}, rechecked, nil
}

// reindex opens the data set afresh and swaps it in; until then, and if that fails, the old index
// serves. The caller holds indexes.building. report hears of each stage.
func (b *Bot) reindex(ctx context.Context, by string, report func(stage string)) (*pipeline.Rechecked, error) {
	s := &b.indexes
	stage := func(text string) {
		s.locked(func() { s.progress = text })
		report(text)
	}
	stage("Reading and profiling the data set")
	files := stampOf(b.config.Watch)
	var next *index
	var rechecked *pipeline.Rechecked
	err := guarded(func() (err error) {
		next, rechecked, err = b.openIndex(ctx, func(done, total int) {
			stage(fmt.Sprintf("Re-checking the bank: %d of %d", done, total))
		})
		return err
	})
	event := state.Event{At: time.Now(), Actor: by, Action: "reindex"}
	var old *index
	s.locked(func() {
		s.progress, s.failure, s.tried, s.failed = "", err, files, time.Now()
		if err == nil {
			old, s.current, s.tried = s.current, next, nil
		}
	})
	if err != nil {
		event.Detail = "failed: " + err.Error()
		b.metrics.failures.WithLabelValues("reindex").Inc()
		b.log.Error("the reindex failed, and the old index still serves", zap.Error(err))
	} else {
		event.Subject, event.Detail = "data version "+next.Profile.Fingerprint, recheckSummary(rechecked)
		b.log.Info("reindexed", zap.String("version", next.Profile.Fingerprint), zap.Int("stale", len(rechecked.Stale)))
		b.background.Go(func() {
			if err := old.close(); err != nil {
				b.log.Warn("cannot close the old index", zap.Error(err))
			}
		})
	}
	if err := b.state.Record(ctx, event); err != nil {
		b.log.Error("cannot write the audit trail", zap.Error(err))
	}
	return rechecked, err
}

func recheckSummary(r *pipeline.Rechecked) string {
	return fmt.Sprintf("%s re-checked: %d marked for another look, %d restored, %d set aside",
		count(r.Checked, "example"), len(r.Stale), r.Restored, r.SetAside)
}

// retryFailedAfter is when a reindex that failed is tried again on the same files, which may only
// have been locked.
const retryFailedAfter = time.Minute

// watchFiles reindexes once the files have changed and then stayed the same between two looks,
// since a copy in progress is not worth reading.
func (b *Bot) watchFiles(ctx context.Context) error {
	s, now, due := &b.indexes, stampOf(b.config.Watch), false
	s.locked(func() {
		due = !now.equal(s.current.files) && now.equal(s.seen) && (!now.equal(s.tried) || time.Since(s.failed) > retryFailedAfter)
		s.seen = now
	})
	if due && s.building.TryLock() {
		defer s.building.Unlock()
		_, _ = b.reindex(ctx, "trialbot", func(string) {}) // it logs its failure, and the status shows it
	}
	return nil
}

// outdated reports whether the files have changed since i was opened.
func (b *Bot) outdated(i *index) bool { return !stampOf(b.config.Watch).equal(i.files) }

// stamp describes files, with nil for one that is missing or empty.
type stamp []os.FileInfo

func stampOf(paths []string) stamp {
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
