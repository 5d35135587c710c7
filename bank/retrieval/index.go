// Package retrieval finds the examples of the bank that are nearest to a question: by the cosine
// of sentence vectors, or by shared words while there is no encoder or the bank is not yet encoded.
package retrieval

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"trialbot/bank"
	"trialbot/internal/state"
)

// Lexical is the Method of a search by words.
const Lexical = "lexical"

// handicap is what each step down bank.Usable costs in score: a variant takes the place of an
// approved example only if it is clearly nearer.
const handicap = 0.04

// Encoder turns sentences into vectors.
type Encoder interface {
	ID() string
	Encode(sentences ...string) [][]float32
}

// Hit is an example whose question, or one of whose sub-questions, is near a query.
type Hit struct {
	Example *bank.Example
	Part    *bank.SubQuestion // nil if it was the whole question
	Score   float64           // cosine similarity
}

// Result holds the hits for each query: approved examples first, then by score.
type Result struct {
	Hits   [][]Hit
	Method string // the encoder's ID, or Lexical
}

// Index follows a bank, whichever process writes to it. It is safe for concurrent use.
type Index struct {
	store   *bank.Store
	db      *state.DB
	encoder func() Encoder

	mu      sync.Mutex
	version int64
	ranks   map[int64]int // of the indexed examples, in bank.Usable
	entries []entry
	byText  map[string]int
	words   wordIndex
	vectors vectorIndex

	background struct {
		sync.WaitGroup
		stop context.CancelFunc // nil while idle
	}
	encoding sync.Mutex // held while the bank is being encoded
}

// entry is one distinct text. Sub-questions repeat a great deal, so it stands for only the most
// trusted, and then the newest, of the examples that have it.
type entry struct {
	text    string
	example int64
	part    int // index in the decomposition, or -1
	rank    int
}

// New returns the index of the bank in db. It reads nothing until it is searched. encoder returns
// nil while there is none, and always the same one after that.
func New(db *state.DB, encoder func() Encoder) *Index {
	x := &Index{store: bank.New(db), db: db, encoder: encoder}
	x.reset()
	return x
}

func (x *Index) reset() {
	x.version, x.ranks, x.entries, x.byText = 0, map[int64]int{}, nil, map[string]int{}
	x.words, x.vectors = wordIndex{}, vectorIndex{}
}

// Close stops any encoding in the background. What it has done is stored.
func (x *Index) Close() {
	x.mu.Lock()
	if x.background.stop != nil {
		x.background.stop()
	}
	x.mu.Unlock()
	x.background.Wait()
}

// follow catches up with the bank. Additions are cheap; any other change starts afresh.
func (x *Index) follow(ctx context.Context) error {
	version, err := x.store.Version(ctx)
	if err != nil || version == x.version {
		return err
	}
	demoted := false
	err = x.store.Each(ctx, bank.Filter{Since: x.version}, func(e *bank.Example) error {
		rank := slices.Index(bank.Usable, e.State)
		if was, ok := x.ranks[e.ID]; ok && (rank < 0 || rank > was) {
			demoted = true
		} else if rank >= 0 {
			x.ranks[e.ID] = rank
			x.add(entry{e.Question, e.ID, -1, rank})
			for i, part := range e.Decomposition {
				x.add(entry{part.Question, e.ID, i, rank})
			}
		}
		return nil
	})
	switch {
	case err != nil:
		return err
	case demoted:
		x.reset()
		return x.follow(ctx)
	}
	x.version = version
	return nil
}

func (x *Index) add(e entry) {
	e.text = fold(e.text)
	i, known := x.byText[e.text]
	switch {
	case e.text == "":
	case !known:
		x.byText[e.text], x.entries = len(x.entries), append(x.entries, e)
	case e.rank < x.entries[i].rank, e.rank == x.entries[i].rank && e.example > x.entries[i].example:
		x.entries[i] = e
	}
}

// fold drops the differences that the encoder ignores.
func fold(text string) string { return strings.Join(strings.Fields(strings.ToLower(text)), " ") }

// Search returns up to k examples for each query, leaving out those that skip, if not nil, rejects.
func (x *Index) Search(ctx context.Context, k int, skip func(*bank.Example) bool, queries ...string) (Result, error) {
	encoder := x.encoder()
	method, vectors, err := x.prepare(ctx, encoder, queries)
	if err != nil {
		return Result{}, err
	}
	result := Result{Hits: make([][]Hit, len(queries)), Method: method}
	for i, query := range queries {
		// Some spares, as an example may be near through several texts, or be skipped.
		best := podium{size: 8 * k}
		x.mu.Lock()
		offer := func(at int, score float32) { best.offer(&x.entries[at], score) }
		if vectors != nil && len(x.vectors.values) > 0 {
			x.vectors.search(vectors[i], offer)
		} else {
			x.words.search(x.entries, query, offer)
		}
		x.mu.Unlock()
		if result.Hits[i], err = x.fetch(ctx, best.places, k, skip); err != nil {
			return Result{}, err
		}
	}
	return result, nil
}

func (x *Index) fetch(ctx context.Context, places []place, k int, skip func(*bank.Example) bool) ([]Hit, error) {
	var hits []Hit
	for _, p := range places {
		if len(hits) == k {
			break
		}
		if slices.ContainsFunc(hits, func(h Hit) bool { return h.Example.ID == p.example }) {
			continue
		}
		e, err := x.store.Get(ctx, p.example)
		if err != nil {
			return nil, err
		}
		if !e.State.Usable() || (skip != nil && skip(e)) {
			continue
		}
		// A variant differs from its parent and siblings in one node, so beside them it only takes up a place.
		if e.Parent != 0 && slices.ContainsFunc(hits, func(h Hit) bool { return h.Example.ID == e.Parent || h.Example.Parent == e.Parent }) {
			continue
		}
		hit := Hit{Example: e, Score: min(1, float64(p.score))}
		if p.part >= 0 {
			hit.Part = &e.Decomposition[p.part]
		}
		hits = append(hits, hit)
	}
	slices.SortStableFunc(hits, func(a, b Hit) int {
		return cmp.Compare(slices.Index(bank.Usable, a.Example.State), slices.Index(bank.Usable, b.Example.State))
	})
	return hits, nil
}

// podium keeps the best entries offered to it, best first.
type podium struct {
	size   int
	places []place
}

type place struct {
	entry
	score, merit float32
}

func (p *podium) offer(e *entry, score float32) {
	merit := score - handicap*float32(e.rank)
	at := len(p.places)
	for at > 0 && p.places[at-1].merit < merit {
		at--
	}
	if at < p.size {
		p.places = slices.Insert(p.places[:min(len(p.places), p.size-1)], at, place{*e, score, merit})
	}
}
