package reading

import (
	"slices"

	"github.com/sqlc-dev/meyer/ast"

	"trialbot/internal/profile"
	"trialbot/internal/sqltree"
)

// condition reads the rows for which e is true or, if holds is false, those for which it is
// false. In SQL these are not all rows: a test on a NULL is neither.
func (r *sqlReader) condition(e ast.Expr, holds bool) *Condition {
	var c *Condition
	if !r.exhausted() {
		c = r.logic(r.q.Expand(e), holds)
	}
	if c == nil {
		if c = r.opaque(e); !holds {
			c = not(c)
		}
	}
	return r.at(e, c)
}

func (r *sqlReader) logic(e ast.Expr, holds bool) *Condition {
	if inner, value, ok := r.definite(e); ok {
		return r.twoValued(inner, value, holds)
	}
	switch e := e.(type) {
	case *ast.UnaryExpr:
		if e.Op == ast.OpNot {
			return r.condition(e.X, !holds)
		}
	case *ast.BinaryExpr:
		if e.Op == ast.OpAnd || e.Op == ast.OpOr {
			return r.junction(e, holds)
		}
	case *ast.ExistsExpr:
		return r.existence(e, holds)
	case *ast.InExpr:
		if e.Select != nil {
			return r.membership(e, holds != e.Not)
		}
	}
	return r.test(e, holds)
}

func (r *sqlReader) junction(e *ast.BinaryExpr, holds bool) *Condition {
	if c := r.blankness(e, holds); c != nil {
		return c
	}
	var parts []*Condition
	for _, operand := range sqltree.Split(e, e.Op) {
		parts = append(parts, r.condition(operand, holds))
	}
	if (e.Op == ast.OpAnd) == holds {
		return conjoin(parts...)
	}
	return disjoin(parts...)
}

// definite recognises the ways to turn a test into one that is never NULL. The whole gives value
// where inner is true, and the opposite everywhere else.
func (r *sqlReader) definite(e ast.Expr) (inner ast.Expr, value, ok bool) {
	switch e := e.(type) {
	case *ast.IsExpr:
		if word, ok := r.q.Boolean(e.Y); ok && word {
			return e.X, e.Not == e.Distinct, true
		}
	case *ast.FuncCall:
		if sqltree.Call(e, "coalesce", "ifnull") != nil && len(e.Args) == 2 && r.isNumber(e.Args[1], 0) {
			return e.Args[0], true, true
		}
	case *ast.CaseExpr:
		if e.Operand == nil && len(e.Whens) == 1 {
			yes := r.isNumber(e.Whens[0].Then, 1) && r.isNumber(e.Else, 0)
			return e.Whens[0].When, yes, yes || r.isNumber(e.Whens[0].Then, 0) && r.isNumber(e.Else, 1)
		}
	}
	return nil, false, false
}

func (r *sqlReader) twoValued(inner ast.Expr, value, holds bool) *Condition {
	c := r.condition(inner, true)
	if value != holds {
		return not(c)
	}
	return c
}

// at records where c, and those of its parts that have no place yet, stand in the query.
func (r *sqlReader) at(n ast.Node, c *Condition) *Condition {
	c.Phrase, c.Start, c.End = r.q.Text(n), n.Pos(), n.End()
	for _, part := range c.Parts {
		if part.Phrase == "" {
			r.at(n, part)
		}
	}
	return c
}

func (r *sqlReader) opaque(n ast.Node) *Condition { return r.at(n, &Condition{Op: Opaque}) }

func not(c *Condition) *Condition {
	if c.Op == Not {
		return c.Parts[0]
	}
	return &Condition{Op: Not, Parts: []*Condition{c}}
}

// guarded returns the column of "is not blank", or nil for another condition.
func guarded(c *Condition) *profile.Column {
	if c.Op == Not && c.Parts[0].Op == Blank {
		return c.Parts[0].Column
	}
	return nil
}

// withoutGuards drops the conjuncts that only keep the blanks of some columns out.
func withoutGuards(c *Condition, columns ...*profile.Column) *Condition {
	return All(slices.DeleteFunc(slices.Clone(c.Conjuncts()), func(part *Condition) bool {
		return guarded(part) != nil && slices.Contains(columns, guarded(part))
	})...)
}

// conjoin is All, less each "is not blank" that an earlier one or another test already implies.
func conjoin(parts ...*Condition) *Condition {
	var kept []*Condition
	all := All(parts...).Conjuncts()
	for _, part := range all {
		column := guarded(part)
		implied := column != nil && (slices.ContainsFunc(kept, func(c *Condition) bool { return guarded(c) == column }) ||
			slices.ContainsFunc(all, func(c *Condition) bool { return c.Column == column && c.Op != Blank }))
		// A pattern with no text, beside a bound, only keeps out the cells that are no date or number.
		wellFormed := part.Op == Has && part.Terms[0] == "" &&
			slices.ContainsFunc(all, func(c *Condition) bool { return c.Column == part.Column && c.Bound != "" })
		if !implied && !wellFormed {
			kept = append(kept, part)
		}
	}
	return All(kept...)
}

// disjoin is Any, which also reads "x IS NULL OR x NOT LIKE …" as the plain negation that it is.
func disjoin(parts ...*Condition) *Condition {
	whole := Any(parts...)
	if whole.Op != Or {
		return whole
	}
	parts = whole.Parts
	for _, blank := range whole.Parts {
		if blank.Op != Blank {
			continue
		}
		for i, part := range parts {
			rest := withoutGuards(part, blank.Column)
			negation := rest != nil && !slices.ContainsFunc(rest.Conjuncts(), func(c *Condition) bool {
				return c.Op != Not || c.Parts[0].Column != blank.Column
			})
			if negation {
				parts = slices.Clone(parts)
				parts[i] = rest
				parts = slices.DeleteFunc(parts, func(c *Condition) bool { return c == blank })
				break
			}
		}
	}
	return Any(parts...)
}
