package retrieval

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"trialbot/bank"
	"trialbot/internal/encoder"
	"trialbot/internal/state"
	"trialbot/internal/testenv"
)

// bagOfWords is an encoder that adds up a random direction for each word.
type bagOfWords struct {
	id      string
	encoded atomic.Int32
}

func (b *bagOfWords) ID() string { return b.id }

func (b *bagOfWords) Encode(sentences ...string) (vectors [][]float32) {
	for _, s := range sentences {
		b.encoded.Add(1)
		v := make([]float32, encoder.Dims)
		for _, w := range words(s) {
			h := fnv.New64()
			h.Write([]byte(b.id + w))
			random := rand.NewPCG(h.Sum64(), 0)
			for d := range v {
				v[d] += float32(int8(random.Uint64()))
			}
		}
		vectors = append(vectors, v)
	}
	return vectors
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newBank(t testing.TB, examples ...*bank.Example) *state.DB {
	t.Helper()
	db, err := state.Open(t.Context(), t.TempDir())
	must(t, err)
	t.Cleanup(func() { _ = db.Close() })
	must(t, bank.New(db).Add(t.Context(), examples...))
	return db
}

func newIndex(t testing.TB, db *state.DB, e Encoder) *Index {
	x := New(db, func() Encoder { return e })
	t.Cleanup(x.Close)
	return x
}

func example(s bank.State, question string, parts ...string) *bank.Example {
	e := &bank.Example{Question: question, SQL: "SELECT '" + question + "'", State: s, Origin: bank.FromImport}
	for _, p := range parts {
		e.Decomposition = append(e.Decomposition, bank.SubQuestion{Question: p})
	}
	return e
}

func search(t testing.TB, x *Index, k int, query string) (questions []string, r Result) {
	t.Helper()
	r, err := x.Search(t.Context(), k, nil, query)
	must(t, err)
	for _, h := range r.Hits[0] {
		questions = append(questions, h.Example.Question)
	}
	return questions, r
}

func TestSearchFollowsTheBank(t *testing.T) {
	for method, e := range map[string]Encoder{Lexical: nil, "bag": &bagOfWords{id: "bag"}} {
		t.Run(method, func(t *testing.T) {
			approved := example(bank.Approved, "large recent kidney trials", "which are kidney trials", "which began after 2019")
			db := newBank(t, approved, example(bank.Rejected, "which began after 2020"), example(bank.Checked, "count the sponsors"))
			x := newIndex(t, db, e)

			_, r := search(t, x, 1, "Which began after 2020?")
			if h := r.Hits[0][0]; r.Method != method || h.Part == nil || h.Part.Question != "which began after 2019" || h.Score < 0.5 || h.Score > 0.9 {
				t.Fatalf("by %s, the hit is %+v", r.Method, h)
			}

			must(t, bank.New(db).Add(t.Context(), example(bank.Variant, "large old kidney trials", "which are kidney trials")))
			if got, _ := search(t, x, 2, "large old kidney trials"); !slices.Equal(got, []string{approved.Question, "large old kidney trials"}) {
				t.Errorf("a variant should be found, below its approved example: %q", got)
			}
			if got, _ := search(t, x, 1, "which are kidney trials"); got[0] != approved.Question {
				t.Errorf("a shared sub-question led to %q", got)
			}

			approved.State = bank.Revoked
			must(t, bank.New(db).Write(t.Context(), func(tx *bank.Tx) error { return tx.Update(t.Context(), approved) }))
			if got, r := search(t, x, 1, "which are kidney trials"); got[0] != "large old kidney trials" || r.Hits[0][0].Score < 0.999 {
				t.Errorf("after revoking: %q, %+v", got, r.Hits)
			}
		})
	}
}

func many(n int) (examples []*bank.Example) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range n {
		a, b, c := random.IntN(40), random.IntN(300), random.IntN(2000)
		examples = append(examples, example(bank.Checked,
			fmt.Sprintf("which trials of drug%d in cancer%d had over %d patients at site%d", b, a, c, i),
			fmt.Sprintf("which trials are in cancer%d", a), fmt.Sprintf("which trials used drug%d", b), fmt.Sprintf("which trials had over %d patients", c)))
	}
	return examples
}

func TestVectorsAreMadeInTheBackgroundAndStoredByEncoder(t *testing.T) {
	db, first := newBank(t, many(30)...), &bagOfWords{id: "first"}
	x := newIndex(t, db, first)
	if got, r := search(t, x, 1, "trials at site7"); r.Method != Lexical || !strings.HasSuffix(got[0], "site7") {
		t.Fatalf("before the bank is encoded: %q by %s", got, r.Method)
	}
	x.background.Wait()

	first.encoded.Store(0)
	if _, r := search(t, newIndex(t, db, first), 1, "trials at site7"); r.Method != "first" || first.encoded.Load() != 1 {
		t.Errorf("after a restart: %d texts encoded, and the search was by %s", first.encoded.Load(), r.Method)
	}
	if _, r := search(t, newIndex(t, db, &bagOfWords{id: "second"}), 1, "trials at site7"); r.Method != Lexical {
		t.Errorf("another encoder's vectors were used: %s", r.Method)
	}
}

func TestTheShortlistHoldsTheNearest(t *testing.T) {
	var x vectorIndex
	bag := &bagOfWords{}
	examples := many(5*shortlist + 50)
	for _, e := range examples[50:] {
		x.add(quantize(bag.Encode(e.Question)[0]))
	}
	for _, e := range examples[:50] {
		query := quantize(bag.Encode(e.Question)[0])
		var exact, found float32
		for i, v := range x.values {
			exact = max(exact, query.dot(v)/(query.length()*x.lengths[i]))
		}
		scored := 0
		x.search(query, func(_ int, score float32) { found, scored = max(found, score), scored+1 })
		if found != exact || scored > 2*shortlist {
			t.Errorf("%q: found %v among %d, but the nearest is %v", e.Question, found, scored, exact)
		}
	}
}

func TestTheRealEncoderFindsAParaphrase(t *testing.T) {
	e, err := encoder.Load(testenv.Setting(t, "TRIALBOT_TEST_ENCODER"))
	must(t, err)
	db := newBank(t, example(bank.Approved, "Which trials are about melanoma?"), example(bank.Approved, "renal carcinoma studies"))
	if got, r := search(t, newIndex(t, db, e), 1, "which trials are about kidney cancer?"); got[0] != "renal carcinoma studies" || r.Method != e.ID() {
		t.Errorf("%q by %s", got, r.Method)
	}
}

// BenchmarkSearch retrieves for a question and its three sub-questions from 100,000 examples.
func BenchmarkSearch(b *testing.B) {
	db := newBank(b, many(100_000)...)
	queries := []string{"trials of drug7 in cancer3 with over 500 patients", "trials in cancer3", "trials that used drug7", "trials with over 500 patients"}
	for name, e := range map[string]Encoder{Lexical: nil, "vectors": &bagOfWords{id: "bag"}} {
		must(b, newIndex(b, db, e).Embed(b.Context(), nil))
		var x *Index
		run := func(b *testing.B) {
			_, err := x.Search(b.Context(), 3, nil, queries...)
			must(b, err)
		}
		b.Run(name+"/first", func(b *testing.B) {
			for b.Loop() {
				x = newIndex(b, db, e)
				run(b)
			}
		})
		b.Run(name+"/warm", func(b *testing.B) {
			x = newIndex(b, db, e)
			run(b)
			for b.Loop() {
				run(b)
			}
		})
	}
}

func TestVariantsLeaveRoomForOtherExamples(t *testing.T) {
	parent, other := example(bank.Approved, "large kidney trials"), example(bank.Approved, "trials by sponsor")
	db := newBank(t, parent, other)
	for _, question := range []string{"large kidney trials since 2019", "large kidney trials since 2020"} {
		variant := example(bank.Variant, question)
		variant.Parent = parent.ID
		must(t, bank.New(db).Add(t.Context(), variant))
	}
	if got, _ := search(t, newIndex(t, db, nil), 3, parent.Question); !slices.Equal(got, []string{parent.Question, other.Question}) {
		t.Errorf("got %q", got)
	}
}
