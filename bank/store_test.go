package bank

import (
	"errors"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"trialbot/internal/state"
)

func open(t testing.TB, dir string) *Store {
	t.Helper()
	db, err := state.Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return New(db)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func add(t testing.TB, s *Store, examples ...*Example) {
	t.Helper()
	if err := s.Add(t.Context(), examples...); err != nil {
		t.Fatal(err)
	}
}

func update(t *testing.T, s *Store, e *Example) {
	t.Helper()
	if err := s.Write(t.Context(), func(tx *Tx) error { return tx.Update(t.Context(), e) }); err != nil {
		t.Fatal(err)
	}
}

func questions(examples []*Example) (texts []string) {
	for _, e := range examples {
		texts = append(texts, e.Question)
	}
	return texts
}

func TestExampleSurvivesTheStore(t *testing.T) {
	s := open(t, t.TempDir())
	parent := &Example{Question: "parent", SQL: "SELECT 0", State: Approved}
	add(t, s, parent)
	want := &Example{
		Question: `GU "trials" ≥ 3`, Thread: []string{"GU trials", "only 3"}, SQL: "SELECT 'x'",
		Decomposition: []SubQuestion{{Question: "which?", Column: "c", Operator: "=", Value: "v"}},
		Origin:        FromEdit, State: Approved, Note: "n", Parent: parent.ID, Mutation: "m",
		Findings:    []Finding{{"value", "error", "no"}},
		Terms:       []Term{{Phrase: "gu", Table: "t", Condition: "c = 1", Meaning: "c is 1"}},
		DataVersion: "d", Digest: "g", By: "U1",
	}
	add(t, s, want)
	if diff := cmp.Diff(want, must(s.Get(t.Context(), want.ID))); diff != "" {
		t.Error(diff)
	}
	if _, err := s.Get(t.Context(), 99); !errors.Is(err, ErrNotFound) {
		t.Errorf("got %v for an unknown id", err)
	}
}

func TestVersionShowsAnotherProcessWhatChanged(t *testing.T) {
	dir := t.TempDir()
	writer, reader := open(t, dir), open(t, dir)
	a, b := &Example{Question: "a", State: Approved}, &Example{Question: "b", State: Approved}
	add(t, writer, a, b)
	seen := must(reader.Version(t.Context()))

	undone := errors.New("undone")
	err := writer.Write(t.Context(), func(tx *Tx) error { return errors.Join(tx.Add(t.Context(), &Example{}), undone) })
	if !errors.Is(err, undone) || must(reader.Version(t.Context())) != seen {
		t.Fatalf("a write that was undone changed the version, or gave %v", err)
	}
	a.State = Revoked
	update(t, writer, a)
	add(t, writer, &Example{Question: "c"})
	if got := must(reader.Version(t.Context())); got != seen+2 {
		t.Errorf("version went from %d to %d in two writes", seen, got)
	}
	if diff := cmp.Diff([]string{"a", "c"}, questions(must(reader.List(t.Context(), Filter{Since: seen})))); diff != "" {
		t.Error(diff)
	}
}

func TestListCountAndComplete(t *testing.T) {
	s := open(t, t.TempDir())
	add(t, s,
		&Example{Question: "List lung", State: Variant},
		&Example{Question: "list  melanoma trials", State: Variant},
		&Example{Question: "List melanoma trials", State: Approved},
		&Example{Question: "list mistakes", State: Rejected},
		&Example{Question: "100% of trials", State: Checked},
	)
	for name, c := range map[string]struct {
		got  []*Example
		want []string
	}{
		"trusted first": {must(s.Complete(t.Context(), "LIST ", 5)), []string{"List melanoma trials", "List lung"}},
		"limit":         {must(s.Complete(t.Context(), "", 1)), []string{"List melanoma trials"}},
		"no wildcards":  {must(s.Complete(t.Context(), "%", 5)), nil},
		"state":         {must(s.List(t.Context(), Filter{States: []State{Rejected, Checked}})), []string{"list mistakes", "100% of trials"}},
		"part":          {must(s.List(t.Context(), Filter{Contains: "0%"})), []string{"100% of trials"}},
		"page":          {must(s.List(t.Context(), Filter{NewestFirst: true, Limit: 1, Offset: 1})), []string{"list mistakes"}},
	} {
		if diff := cmp.Diff(c.want, questions(c.got)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
	if diff := cmp.Diff(map[State]int{Variant: 2, Approved: 1, Rejected: 1, Checked: 1}, must(s.Counts(t.Context()))); diff != "" {
		t.Error(diff)
	}
}

func TestTermsLastWhileAnyApprovalTeachesThem(t *testing.T) {
	s := open(t, t.TempDir())
	gu := []Term{{Phrase: "gu", Table: "t", Condition: "x"}}
	teachers := []*Example{{State: Approved, Terms: gu}, {State: Approved, Terms: gu}}
	add(t, s, teachers...)
	for _, e := range teachers {
		if diff := cmp.Diff(gu, must(s.Terms(t.Context()))); diff != "" {
			t.Error(diff)
		}
		e.State = Revoked
		update(t, s, e)
	}
	if got := must(s.Terms(t.Context())); len(got) != 0 {
		t.Errorf("revoked terms are in force: %v", got)
	}
}

func TestEachReadsPastOnePage(t *testing.T) {
	s := open(t, t.TempDir())
	var examples []*Example
	for i := range 1100 {
		examples = append(examples, &Example{Question: fmt.Sprint(i), State: Checked})
	}
	add(t, s, examples...)
	var seen []*Example
	err := s.Each(t.Context(), Filter{States: Usable}, func(e *Example) error { seen = append(seen, e); return nil })
	if diff := cmp.Diff(questions(examples), questions(seen)); err != nil || diff != "" {
		t.Error(err, diff)
	}
}
