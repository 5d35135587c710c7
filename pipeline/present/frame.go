package present

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"trialbot/internal/dataset"
	"trialbot/internal/profile"
	"trialbot/internal/reading"
	"trialbot/internal/sqltree"
	"trialbot/pipeline/explain"
)

// The size of a Table. Surfaces cut it further, and an export has everything.
const (
	maxLines   = 100
	maxColumns = 12
)

// frame is rows with what is known of their columns.
type frame struct {
	*dataset.Result
	fields     []field
	aggregated bool // the query computes figures from several rows
	grouped    bool // and does so for each group
}

type field struct {
	label     string
	stored    *profile.Column // nil if it is computed
	aggregate bool
	joined    bool // it holds several of the stored values, with commas between them
}

func (f *frame) figures() bool { return f.aggregated && !f.grouped && len(f.Rows) == 1 }

func (b *background) frame(result *dataset.Result) *frame {
	f := &frame{Result: result}
	for _, name := range result.Columns {
		f.fields = append(f.fields, field{label: name})
	}
	if b.parsed == nil {
		return f
	}
	q := b.parsed.Query
	top := q.First(q.Root)
	if top == nil || len(top.Outputs) != len(f.fields) {
		return f
	}
	collapsed := false
	if len(q.Root.Cores) == 1 {
		f.aggregated = aggregated(top) || top.Select.GroupBy != nil && len(b.parsed.Measures) > 0
		// With nothing measured, grouping by the key only puts each entity on one row.
		collapsed = top.Select.GroupBy != nil && len(b.parsed.Measures) == 0 && b.parsed.Whole
		f.aggregated = f.aggregated && !collapsed
		f.grouped = f.aggregated && top.Select.GroupBy != nil
	}
	for i, out := range top.Outputs {
		field := &f.fields[i]
		field.stored, field.aggregate = storedIn(q, out), len(sqltree.Aggregates(out.Expr)) > 0
		if refs := q.RefsIn(out.Expr); collapsed && field.aggregate && len(refs) == 1 {
			field.stored, field.aggregate, field.joined = refs[0].Column, false, sqltree.Call(out.Expr, "group_concat") != nil
		}
		for _, core := range q.Root.Cores[1:] {
			if s := q.ScopeOf(core); s == nil || len(s.Outputs) != len(f.fields) || storedIn(q, s.Outputs[i]) != field.stored {
				field.stored = nil
			}
		}
		named := slices.ContainsFunc(top.Select.Columns, func(c *ast.ResultColumn) bool { return c.Expr == out.Expr && c.Alias != nil })
		if refs := q.RefsIn(out.Expr); len(refs) == 1 && strings.EqualFold(field.label, refs[0].Column.Name) && !field.aggregate {
			field.label = refs[0].Column.Label()
		} else if field.stored != nil && !named {
			field.label = field.stored.Label()
		} else if named {
			field.label = explain.Capital(strings.ReplaceAll(field.label, "_", " "))
		}
	}
	return f
}

func storedIn(q *sqltree.Query, out sqltree.Output) *profile.Column {
	if out.Column != nil {
		return out.Column
	}
	return explain.Tidied(q, out.Expr)
}

// frameOf describes rows that hold just the given columns.
func frameOf(columns []*profile.Column, rows [][]any) *frame {
	f := &frame{Result: &dataset.Result{Rows: rows, Total: len(rows)}}
	for _, c := range columns {
		f.fields = append(f.fields, field{label: c.Label(), stored: c})
	}
	return f
}

func (f *frame) labels() []string {
	labels := make([]string, len(f.fields))
	for i, field := range f.fields {
		labels[i] = Shorten(strings.ToValidUTF8(field.label, "\uFFFD"), maxCell)
	}
	return labels
}

// labelled writes a cell of the first row with its column's label.
func (f *frame) labelled(i int) string {
	text := figure(f.Rows[0][i])
	if stored := cellText(f.Rows[0][i], false); f.fields[i].stored != nil && stored != "" {
		text = Shorten(stored, 100)
	}
	return Shorten(f.labels()[i], 60) + ": " + text
}

// lone returns a result of one short row as a headline, or "" for any other result.
func (f *frame) lone() string {
	if f.Total != 1 || len(f.Rows) != 1 || len(f.fields) > 3 {
		return ""
	}
	parts := make([]string, len(f.fields))
	for i := range parts {
		parts[i] = f.labelled(i)
	}
	return explain.Capital(strings.Join(parts, "; "))
}

// index returns the place of a stored column, or -1.
func (f *frame) index(c *profile.Column) int {
	return slices.IndexFunc(f.fields, func(field field) bool { return c != nil && field.stored == c })
}

// table shows the first lines. If key is a column, and not -1, the rows that share its value are put
// on one line. Total is the number of lines, of which keyless have no key.
func (f *frame) table(key int, unit string) (t Table, keyless int) {
	var lines [][][]any
	lineOf := map[string]int{}
	for _, row := range f.Rows {
		id := ""
		if key >= 0 {
			id = profile.Trim(dataset.Text(row[key]))
		}
		at, known := lineOf[id]
		if !known {
			at = t.Total
			if t.Total++; id == "" {
				keyless++
			} else {
				lineOf[id] = at
			}
		}
		if at == len(lines) && at < maxLines {
			lines = append(lines, nil)
		}
		if at < maxLines {
			lines[at] = append(lines[at], row)
		}
	}
	t.Columns, t.Unit = f.labels(), profile.Plural(unit)
	for _, rows := range lines {
		cells := make([]Cell, len(f.fields))
		for i := range cells {
			cells[i] = f.cell(rows, i)
		}
		t.Rows = append(t.Rows, cells)
	}
	return t, keyless
}

// arrange orders the columns of a list for a narrow screen: the key and the name, what was asked
// for, the other ids, and last what was only filtered on.
func (f *frame) arrange(t *Table, r *reading.Reading) {
	rank := func(i int) int {
		c := f.fields[i].stored
		switch at := slices.Index(r.Table.Show, c); {
		case c != nil && c == r.Table.Key:
			return 0
		case at == 1 && c.Link == "":
			return 1
		case at >= 0:
			return 3
		case c != nil && slices.ContainsFunc(r.Where.Leaves(), func(test *reading.Condition) bool { return test.Column == c }):
			return 4
		}
		return 2
	}
	order := make([]int, len(f.fields))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return rank(a) - rank(b) })
	t.Columns = reordered(t.Columns, order)
	for i, row := range t.Rows {
		t.Rows[i] = reordered(row, order)
	}
}

func reordered[T any](items []T, order []int) []T {
	moved := make([]T, len(order))
	for i, from := range order {
		moved[i] = items[from]
	}
	return moved
}

// cell shows the different values that some rows have in one column.
func (f *frame) cell(rows [][]any, i int) Cell {
	field := f.fields[i]
	var texts []string
	length := 0
	for _, row := range rows {
		if text := cellText(row[i], field.stored == nil); text != "" && length <= 4*maxCell && !slices.Contains(texts, text) {
			texts, length = append(texts, text), length+len(text)
		}
	}
	if field.joined && field.stored.Kind == profile.Identifier && len(texts) == 1 {
		texts = strings.Split(texts[0], ",")
	}
	joined := strings.Join(texts, "; ")
	c := Cell{Text: Shorten(joined, maxCell)}
	if field.stored != nil && c.Text == joined && !strings.HasSuffix(joined, "…") {
		c.Link = field.stored.URL(texts...)
	}
	if c.Text == "" && f.grouped && !field.aggregate {
		c.Text = "(blank)"
	}
	return c
}
