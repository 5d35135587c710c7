// Package plan compiles a complete reading to readable SQL.
package plan

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"trialbot/internal/profile"
	"trialbot/internal/reading"
	"trialbot/internal/sqltext"
)

// mostColumns is the widest list, unless more columns were asked for.
const mostColumns = 12

// SQL compiles r. It fails where the reading has no one right query, such as an ambiguous join.
func SQL(p *profile.Profile, r *reading.Reading) (string, error) {
	q := &query{Reading: r, writer: writer{profile: p, home: r.Table}}
	q.join()
	var sql string
	switch {
	case len(r.Measures) > 0:
		sql = q.summary()
	case r.Limit > 0 && r.Table.Repeats() && !r.Order.Rows:
		sql = q.topEntities()
	default:
		sql = q.list()
	}
	return sql, q.err
}

type query struct {
	*reading.Reading
	writer
	joins []profile.Step
}

// join adds the tables whose columns are shown, grouped, sorted or summed.
func (q *query) join() {
	columns := slices.Clone(q.Show)
	for _, g := range q.Groups {
		columns = append(columns, g.Column)
	}
	for _, m := range q.Measures {
		if m.Column != nil && m.Column.Table != q.Table {
			q.fail(fmt.Errorf("there is no one clear way to sum up %s for each %s", m.Column.Label(), q.Table.Noun))
		}
	}
	if q.Order != nil && q.Order.Column != nil {
		columns = append(columns, q.Order.Column)
	}
	for _, c := range columns {
		for _, step := range q.path(c.Table) {
			if step.Many && (len(q.Measures) > 0 || q.Limit > 0) || q.Limit > 0 && c == q.Order.Column && len(q.Groups) == 0 {
				q.fail(fmt.Errorf("%s is not one to each %s, so I cannot tell which to use", c.Label(), q.Table.Noun))
			}
			if !slices.Contains(q.joins, step) {
				q.joins = append(q.joins, step)
				q.joined = append(q.joined, step.To.Table)
			}
		}
	}
	q.qualify = len(q.joins) > 0
}

// from writes FROM and WHERE. guards are further tests, already in SQL.
func (q *query) from(guards ...string) string {
	sql := "\nFROM " + sqltext.Ident(q.Table.Name)
	for _, s := range q.joins {
		sql += fmt.Sprintf("\nJOIN %s ON %s = %s", sqltext.Ident(s.To.Table.Name), q.expr(s.To), q.expr(s.From))
	}
	if tests := append(q.conjuncts(q.Where), guards...); len(tests) > 0 {
		sql += "\nWHERE " + strings.Join(tests, "\n  AND ")
	}
	return sql
}

// shown returns the columns of a list: the key, those that name the entity, those asked for, and
// as many of those filtered on as fit.
func (q *query) shown() []*profile.Column {
	var columns []*profile.Column
	add := func(limit int, more ...*profile.Column) {
		for _, c := range more {
			if c != nil && len(columns) < limit && !slices.ContainsFunc(columns, func(o *profile.Column) bool { return o.Original() == c.Original() }) {
				columns = append(columns, c)
			}
		}
	}
	needed := slices.Clone(q.Show)
	if q.Order != nil {
		needed = append(needed, q.Order.Column)
	}
	if !q.Values {
		add(1, q.Table.Key)
		add(mostColumns-len(needed), q.Table.Show...)
	}
	add(len(columns)+len(needed), needed...)
	for _, leaf := range q.Where.Leaves() {
		if c := leaf.Column; !q.Values && c != nil && c.Table == q.Table {
			add(mostColumns, c)
		}
	}
	if len(columns) == 0 || len(q.Show) == 0 && len(q.Table.Show) == 0 {
		add(mostColumns, q.Table.Columns...)
	}
	return columns
}

func (q *query) list() string {
	var items, guards []string
	for _, c := range q.shown() {
		items = append(items, q.item(c))
	}
	verb := "SELECT "
	if q.Values || q.Table.Repeats() || len(q.joins) > 0 {
		verb += "DISTINCT "
	}
	order := ""
	if q.Order != nil {
		key := q.sortKey(q.Order.Column)
		if q.Limit > 0 && hasGaps(q.Order.Column) {
			guards = append(guards, key+" IS NOT NULL")
		}
		order = q.orderBy(key, q.Limit == 0 && hasGaps(q.Order.Column))
	}
	return verb + strings.Join(items, ", ") + q.from(guards...) + order
}

// topEntities ranks entities that may span several rows, giving each one line.
func (q *query) topEntities() string {
	rank, best := q.Order.Column, map[bool]string{true: "MAX", false: "MIN"}[q.Order.Descending]
	var items, guards []string
	position := 0
	for i, c := range q.shown() {
		switch {
		case c == q.Table.Key:
			items = append(items, q.item(c))
		case c.Original() == rank.Original():
			items, position = append(items, named(best+"("+q.sortKey(c)+")", c.Name)), i+1
		case c.PerEntity:
			items = append(items, named("MAX("+q.clean(c)+")", c.Name))
		default:
			items = append(items, named("GROUP_CONCAT(DISTINCT "+q.clean(c)+")", c.Name))
		}
	}
	if hasGaps(rank) {
		guards = append(guards, q.sortKey(rank)+" IS NOT NULL")
	}
	return "SELECT " + strings.Join(items, ", ") + q.from(guards...) + "\nGROUP BY 1" + q.orderBy(strconv.Itoa(max(position, 1)), false)
}

func hasGaps(c *profile.Column) bool { return c.Blank > 0 || len(c.Unreadable) > 0 }

func (q *query) orderBy(key string, blanksLast bool) string {
	switch {
	case q.Order.Descending:
		key += " DESC"
	case blanksLast:
		key += " NULLS LAST"
	}
	if q.Limit > 0 {
		key += "\nLIMIT " + strconv.Itoa(q.Limit)
	}
	return "\nORDER BY " + key
}

// item writes a column of a list: as stored, except that an id loses its padding.
func (q *query) item(c *profile.Column) string {
	if c.Padding != "" && (c == c.Table.Key || c.Kind == profile.Identifier || q.Values) {
		return named(c.Trimmed(q.alias(c)), c.Name)
	}
	return q.expr(c)
}

func named(expr, name string) string {
	if expr == sqltext.Ident(name) {
		return expr
	}
	return expr + " AS " + sqltext.Ident(name)
}

var errNotNumber = errors.New("only a column of numbers can be summed or averaged")
