package slack

import (
	"maps"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"
)

// memo remembers values for a while.
type memo[T any] struct {
	life time.Duration

	flights singleflight.Group
	mu      sync.Mutex
	entries map[string]remembered[T]
	sweep   time.Time
}

type remembered[T any] struct {
	value T
	until time.Time
}

// get returns the value for key. It calls load when there is none, once for all who are waiting,
// and does not remember a failure.
func (m *memo[T]) get(key string, load func() (T, error)) (T, error) {
	value, err, _ := m.flights.Do(key, func() (any, error) {
		m.mu.Lock()
		entry := m.entries[key]
		m.mu.Unlock()
		if time.Now().Before(entry.until) {
			return entry.value, nil
		}
		value, err := load()
		if err == nil {
			m.put(key, value)
		}
		return value, err
	})
	return value.(T), err
}

// first reports whether key is new.
func (m *memo[T]) first(key string) (isNew bool) {
	_, _ = m.get(key, func() (zero T, _ error) {
		isNew = true
		return zero, nil
	})
	return isNew
}

func (m *memo[T]) put(key string, value T) {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := time.Now()
	if m.entries == nil {
		m.entries = map[string]remembered[T]{}
	}
	if now.After(m.sweep) {
		maps.DeleteFunc(m.entries, func(_ string, e remembered[T]) bool { return now.After(e.until) })
		m.sweep = now.Add(m.life)
	}
	m.entries[key] = remembered[T]{value, now.Add(m.life)}
}
