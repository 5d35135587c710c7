// Package mutate lists the queries that differ from a given one in exactly one node of its tree:
// an operator, a column of a compatible type, or a value.
package mutate

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"trialbot/internal/profile"
	"trialbot/internal/sqltree"
)

// Kind is the sort of node that a mutation changes.
type Kind string

// The kinds.
const (
	Value    Kind = "value"
	Operator Kind = "operator"
	Column   Kind = "column"
)

// Mutation is a query with one node changed.
type Mutation struct {
	Kind     Kind
	From, To string
	SQL      string
}

func (m Mutation) String() string { return fmt.Sprintf("%s: %s → %s", m.Kind, m.From, m.To) }

// perNode is the most mutations of one node.
const perNode = 8

// All returns the mutations of sql, or none if it does not parse. The order is fixed by sql and p,
// and takes the kinds and the nodes in turn, so that the first few are varied. Changes to what a list
// merely shows come last, as they hold no new condition.
func All(sql string, p *profile.Profile) []Mutation {
	q, err := sqltree.Parse(sql, p)
	if err != nil {
		return nil
	}
	seed := fnv.New64a()
	seed.Write([]byte(sql))
	m := &mutator{Query: q, random: rand.New(rand.NewPCG(seed.Sum64(), 0)), literals: q.Literals()}

	var values, operators, columns, shown [][]Mutation
	for _, literal := range m.literals {
		values = append(values, m.values(literal))
	}
	ast.Walk(q.Root, func(n ast.Node) bool {
		operators = append(operators, m.operators(n))
		return true
	})
	for _, ref := range q.Refs {
		if _, listed := q.Parent(ref.Node).(*ast.ResultColumn); listed && len(ref.Scope.Select.GroupBy) == 0 {
			shown = append(shown, m.columns(ref))
		} else {
			columns = append(columns, m.columns(ref))
		}
	}
	return append(inTurn(inTurn(values...), inTurn(operators...), inTurn(columns...)), inTurn(shown...)...)
}

type mutator struct {
	*sqltree.Query
	literals []sqltree.Literal
	random   *rand.Rand
}

// replace returns a mutation for each of texts, up to perNode, that differs from what the span holds.
func (m *mutator) replace(kind Kind, start, end int, texts ...string) []Mutation {
	from := strings.TrimSpace(m.SQL[start:end])
	var made []Mutation
	for _, text := range texts {
		if to := strings.TrimSpace(text); !strings.EqualFold(to, from) && len(made) < perNode {
			sql := sqltree.Apply(m.SQL, sqltree.Edit{Start: start, End: end, Text: text})
			made = append(made, Mutation{Kind: kind, From: from, To: to, SQL: sql})
		}
	}
	return made
}

// shuffled mixes texts, so that similar queries do not all get the same variants.
func (m *mutator) shuffled(texts []string) []string {
	m.random.Shuffle(len(texts), func(i, j int) { texts[i], texts[j] = texts[j], texts[i] })
	return texts
}

// inTurn takes the first of each list, then the second of each, and so on.
func inTurn(lists ...[]Mutation) []Mutation {
	var all []Mutation
	for i, more := 0, true; more; i++ {
		more = false
		for _, list := range lists {
			if i < len(list) {
				all, more = append(all, list[i]), true
			}
		}
	}
	return all
}
