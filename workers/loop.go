package workers

import (
	"context"
	"time"

	"go.uber.org/zap"
)

// keepTrying repeats step until ctx ends, resting after each failure. It logs an outage's start and end.
func keepTrying(ctx context.Context, log *zap.Logger, what string, rest time.Duration, step func() error) {
	failing := false
	for ctx.Err() == nil {
		err := step()
		switch {
		case ctx.Err() != nil:
			return
		case err != nil && !failing:
			log.Warn("cannot "+what+"; will keep trying", zap.Error(err))
		case err == nil && failing:
			log.Info("can " + what + " again")
		}
		if failing = err != nil; failing {
			pause(ctx, rest, nil)
		}
	}
}

// pause waits for d to pass or for wake, and reports whether ctx goes on.
func pause(ctx context.Context, d time.Duration, wake <-chan struct{}) bool {
	select {
	case <-ctx.Done():
	case <-wake:
	case <-time.After(d):
	}
	return ctx.Err() == nil
}

// nudge wakes whoever pauses on wake, now or at its next pause.
func nudge(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}
