package sqleval

import (
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"
	"weak"

	"trialbot/internal/profile"
)

// How many outcomes are kept for one column: enough for the longest query, if they fit.
const (
	maxRemembered   = 1024
	rememberedBytes = 32 << 20
)

// Outcome says which of a column's values make a test true, by their place in Column.Values.
type Outcome []bool

// Values returns the values of c for which the outcome is want, in the profile's order.
func (o Outcome) Values(c *profile.Column, want bool) []string {
	var values []string
	for i, passes := range o {
		if passes == want {
			values = append(values, c.Values[i].Text)
		}
	}
	return values
}

// Outcome evaluates x, which must have a Column, as a test. The result is shared: do not change it.
func (x *Expr) Outcome() Outcome {
	m := memoryOf(x.Column)
	m.Lock()
	outcome, known := m.outcomes[x.key]
	m.Unlock()
	if known {
		return outcome
	}
	outcome = make(Outcome, len(x.Column.Values))
	numbers := storesNumbers(x.Column)
	for i, v := range x.Column.Values {
		cell := Text(v.Text)
		if numbers {
			cell = cell.numeric()
		}
		outcome[i] = x.eval(cell).True()
	}
	m.Lock()
	defer m.Unlock()
	if len(m.outcomes) >= maxRemembered || len(m.outcomes)*len(outcome) >= rememberedBytes {
		clear(m.outcomes)
	}
	m.outcomes[x.key] = outcome
	return outcome
}

// Places returns the index in c.Values of each of the stored values, or nil if one is not there.
func Places(c *profile.Column, stored []string) []int {
	places := make([]int, 0, len(stored))
	// A long list is usually in the profile's order, and then one pass is quicker than hashing.
	for at := 0; len(stored) > len(c.Values)/32 && at < len(c.Values) && len(places) < len(stored); at++ {
		if c.Values[at].Text == stored[len(places)] {
			places = append(places, at)
		}
	}
	if len(places) == len(stored) {
		return places
	}
	m := memoryOf(c)
	m.index.Do(func() {
		m.places = make(map[string]int, len(c.Values))
		for i, v := range c.Values {
			m.places[v.Text] = i
		}
	})
	for _, v := range stored[len(places):] {
		place, ok := m.places[v]
		if !ok {
			return nil
		}
		places = append(places, place)
	}
	return places
}

// WholeNumbers reports whether no value of c has a fraction.
func WholeNumbers(c *profile.Column) bool {
	m := memoryOf(c)
	m.scan.Do(func() {
		m.whole = c.Complete && !slices.ContainsFunc(c.Values, func(v profile.Value) bool {
			n, _ := c.NumberIn(v.Text)
			return n != math.Trunc(n)
		})
	})
	return m.whole
}

// Lowered returns the values of c in lower case, in their order. The result is shared: do not change it.
func Lowered(c *profile.Column) []string {
	m := memoryOf(c)
	m.lower.Do(func() {
		for _, v := range c.Values {
			m.lowered = append(m.lowered, strings.ToLower(v.Text))
		}
	})
	return m.lowered
}

// memory is what has been worked out about one column. It must not point back at the column.
type memory struct {
	sync.Mutex
	outcomes map[string]Outcome

	index  sync.Once
	places map[string]int

	scan  sync.Once
	whole bool

	lower   sync.Once
	lowered []string
}

// memories maps a weak pointer to each column to its memory, which so lasts as long as the profile.
var memories sync.Map

func memoryOf(c *profile.Column) *memory {
	key := weak.Make(c)
	m, known := memories.Load(key)
	if !known {
		if m, known = memories.LoadOrStore(key, &memory{outcomes: map[string]Outcome{}}); !known {
			runtime.AddCleanup(c, func(key weak.Pointer[profile.Column]) { memories.Delete(key) }, key)
		}
	}
	return m.(*memory)
}
