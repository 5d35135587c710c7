package sqltree

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"
)

// maxOutputs is SQLite's limit on columns. It stops nested stars from doubling without end.
const maxOutputs = 2000

type resolver struct{ *Query }

// result is the columns of a statement; open means that there may be others.
type result struct {
	outputs []Output
	open    bool
}

// commonTable is a CTE, resolved when it is first used, since it may use those after it.
type commonTable struct {
	node    *ast.CTE
	outer   *Scope
	visible []*commonTable
	started bool
	result
}

// statement resolves stmt. first, if not nil, receives the columns as soon as they are known,
// which a recursive CTE needs before its second SELECT.
func (r *resolver) statement(stmt *ast.SelectStmt, outer *Scope, ctes []*commonTable, first func(result)) result {
	inherited := len(ctes)
	if stmt.With != nil {
		ctes = slices.Clip(ctes)
		for _, node := range stmt.With.CTEs {
			ctes = append(ctes, &commonTable{node: node, outer: outer, result: result{open: true}})
		}
		for _, cte := range ctes[inherited:] {
			cte.visible = ctes
		}
	}
	var columns result
	for i, core := range stmt.Cores {
		got := r.core(stmt, core, outer, ctes)
		if i == 0 {
			if columns = got; first != nil {
				first(got)
			}
		} else {
			columns = columns.mixed(got)
		}
	}
	for _, cte := range ctes[inherited:] {
		r.common(cte)
	}
	return columns
}

// mixed returns the columns of a compound, which stand for a stored column only if all its parts agree.
func (first result) mixed(next result) result {
	outputs := slices.Clone(first.outputs)
	for i, out := range outputs {
		if out.Column == nil || i >= len(next.outputs) || next.outputs[i].Column != out.Column {
			outputs[i] = Output{Name: out.Name}
		}
	}
	return result{outputs, first.open}
}

func (r *resolver) common(cte *commonTable) {
	if cte.started {
		return
	}
	cte.started = true
	name := func(got result) {
		cte.result = got
		if len(cte.node.Columns) == 0 {
			return
		}
		cte.result = result{outputs: make([]Output, len(cte.node.Columns))}
		copy(cte.outputs, got.outputs)
		for i, column := range cte.node.Columns {
			cte.outputs[i].Name = column.Name
		}
	}
	name(r.statement(cte.node.Select, cte.outer, cte.visible, func(first result) { name(first.mixed(result{})) }))
}

func (r *resolver) core(stmt *ast.SelectStmt, core ast.SelectCore, outer *Scope, ctes []*commonTable) result {
	sel, ok := core.(*ast.SelectQuery)
	if !ok {
		r.names(core, outer, ctes, noAliases)
		return result{open: true}
	}
	s := &Scope{Select: sel, Stmt: stmt, Outer: outer}
	r.Scopes, r.scopes[sel] = append(r.Scopes, s), s
	joins := r.from(s, sel.From, ctes)
	open := false
	for _, column := range sel.Columns {
		if star, ok := column.Expr.(*ast.Star); ok {
			open = r.star(s, star) || open
			continue
		}
		r.names(column.Expr, s, ctes, noAliases)
		out := Output{Name: r.Text(column.Expr), Expr: column.Expr}
		if ref := r.Ref(column.Expr); ref != nil {
			out.Name, out.Column, out.Origin = ref.Ident.Name, ref.Column, ref.Origin
		}
		if column.Alias != nil {
			out.Name = column.Alias.Name
		}
		s.Outputs = append(s.Outputs, out)
	}
	for _, e := range slices.Concat(joins, []ast.Expr{sel.Where, sel.Having}, sel.GroupBy) {
		r.names(e, s, ctes, aliasesLast)
	}
	for _, window := range sel.Windows {
		r.names(window, s, ctes, noAliases)
	}
	for _, term := range sel.OrderBy {
		order := aliasesLast
		if _, bare := term.Expr.(*ast.Ident); bare || len(stmt.Cores) > 1 {
			order = aliasesFirst
		}
		r.names(term.Expr, s, ctes, order)
	}
	r.names(sel.Limit, s, ctes, noAliases)
	return result{s.Outputs, open}
}

// from adds the sources of a FROM clause to s, and returns its expressions, which can only be
// resolved once all of them are known.
func (r *resolver) from(s *Scope, items []*ast.TableRef, ctes []*commonTable) (later []ast.Expr) {
	for _, item := range items {
		later = append(append(later, item.On), item.Args...)
		if item.List != nil {
			before := len(s.Sources)
			later = append(later, r.from(s, item.List, ctes)...)
			if item.Alias != nil && len(s.Sources) == before+1 {
				s.Sources[before].Name = item.Alias.Name
			}
			continue
		}
		source := &Source{Node: item, Scope: s, Select: item.Select}
		if item.Select != nil {
			got := r.statement(item.Select, s.Outer, ctes, nil)
			source.Outputs, source.Open = got.outputs, got.open
		} else {
			r.named(source, ctes)
		}
		if item.Alias != nil {
			source.Name = item.Alias.Name
		}
		s.Sources = append(s.Sources, source)
	}
	return later
}

func (r *resolver) named(source *Source, ctes []*commonTable) {
	source.Name = source.Node.Name.Name.Name
	for _, cte := range slices.Backward(ctes) {
		if source.Node.Name.Schema == nil && strings.EqualFold(cte.node.Name.Name, source.Name) {
			r.common(cte)
			source.Select, source.Outputs, source.Open = cte.node.Select, cte.outputs, cte.open
			return
		}
	}
	if source.Table = r.Profile.Table(source.Name); source.Table == nil {
		source.Open, source.Unknown = true, !source.Node.HasArgs
		return
	}
	source.Outputs = make([]Output, len(source.Table.Columns))
	for i, c := range source.Table.Columns {
		source.Outputs[i] = Output{Name: c.Name, Column: c, Origin: source}
	}
}

// star spells out a * and reports whether some of its columns are unknown.
func (r *resolver) star(s *Scope, star *ast.Star) (open bool) {
	for _, source := range s.Sources {
		if star.Table != nil && !strings.EqualFold(star.Table.Name, source.Name) {
			continue
		}
		open = open || source.Open
		for _, out := range source.Outputs {
			if len(s.Outputs) >= maxOutputs {
				return true
			}
			if star.Table != nil || !source.merges(out.Name) {
				s.Outputs = append(s.Outputs, out)
			}
		}
	}
	return open
}

// merges reports whether USING or NATURAL makes the column one with that of an earlier source.
func (s *Source) merges(name string) bool {
	if join := s.Node.Join; join != nil && join.Type&ast.JoinNatural != 0 {
		earlier := s.Scope.Sources[:slices.Index(s.Scope.Sources, s)]
		return slices.ContainsFunc(earlier, func(e *Source) bool { return e.Output(name) != nil })
	}
	return slices.ContainsFunc(s.Node.Using, func(id *ast.Ident) bool { return strings.EqualFold(id.Name, name) })
}

// Output returns the source's column of that name, or nil.
func (s *Source) Output(name string) *Output { return outputNamed(s.Outputs, name) }

func outputNamed(outputs []Output, name string) *Output {
	for i := range outputs {
		if strings.EqualFold(outputs[i].Name, name) {
			return &outputs[i]
		}
	}
	return nil
}

// aliasRule says whether a clause may use the names of its SELECT's result, and which wins.
type aliasRule int

const (
	noAliases aliasRule = iota
	aliasesLast
	aliasesFirst
)

// names resolves the column names within n, skipping the identifiers that name other things.
func (r *resolver) names(n ast.Node, s *Scope, ctes []*commonTable, rule aliasRule) {
	ast.Walk(n, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.SelectStmt:
			r.statement(n, s, ctes, nil)
		case *ast.QualifiedRef:
			last := len(n.Parts) - 1
			r.add(&Ref{Node: n, Qualifier: n.Parts[last-1], Ident: n.Parts[last], Scope: s}, rule)
		case *ast.Ident:
			if r.namesColumn(n) {
				r.add(&Ref{Node: n, Ident: n, Scope: s}, rule)
			}
		default:
			return true
		}
		return false
	})
}

func (r *resolver) namesColumn(id *ast.Ident) bool {
	switch parent := r.parents[id].(type) {
	case *ast.FuncCall:
		return parent.Name != id
	case *ast.LikeExpr:
		return parent.Op != id
	case *ast.CollateExpr:
		return parent.Name != id
	case *ast.WindowDef:
		return parent.Name != id && parent.Base != id
	case *ast.QualifiedName, *ast.Star:
		return false
	}
	return true
}

func (r *resolver) add(ref *Ref, rule aliasRule) {
	if !r.find(ref, rule) {
		if _, ok := boolean(ref.Node); ok {
			return
		}
	}
	r.Refs, r.refs[ref.Node] = append(r.Refs, ref), ref
}

func (r *resolver) find(ref *Ref, rule aliasRule) bool {
	if rule == aliasesFirst && r.alias(ref) {
		return true
	}
	ref.Problem = NoSuchColumn
	if ref.Qualifier != nil {
		ref.Problem = NoSuchSource
	}
	for s := ref.Scope; s != nil; s = s.Outer {
		if inSources(ref, s) {
			return true
		}
		if s == ref.Scope && rule == aliasesLast && r.alias(ref) {
			return true
		}
	}
	// A subquery in WHERE or HAVING may use the result names of the SELECTs around it.
	for s := ref.Scope; s != nil && ref.Qualifier == nil; s = s.Outer {
		if out := outputNamed(s.Outputs, ref.Ident.Name); out != nil && s != ref.Scope && r.Clause(ref.Node, s) != InSelect {
			ref.Output, ref.Problem = *out, Resolved
			return true
		}
	}
	return false
}

// alias resolves ref as a column of the result. ORDER BY may name that of any part of a compound.
func (r *resolver) alias(ref *Ref) bool {
	scopes := []*Scope{ref.Scope}
	if cores := ref.Scope.Stmt.Cores; len(cores) > 1 && r.Clause(ref.Node, ref.Scope) == InOrderBy {
		for _, core := range cores {
			if sel, ok := core.(*ast.SelectQuery); ok && r.scopes[sel] != nil {
				scopes = append(scopes, r.scopes[sel])
			}
		}
	} else if ref.Qualifier != nil {
		return false
	}
	for _, s := range scopes {
		out := outputNamed(s.Outputs, ref.Ident.Name)
		if out == nil {
			continue
		}
		// An unaliased column is no alias: it is the source's column again, or the same mistake.
		if named := r.refs[out.Expr]; len(scopes) == 1 && (out.Expr == nil || named != nil && named.Ident.Name == out.Name && named.Problem != Resolved) {
			return false
		}
		ref.Output, ref.Problem = *out, Resolved
		return true
	}
	return false
}

func inSources(ref *Ref, s *Scope) bool {
	var fallback *Source
	found := false
	for _, source := range s.Sources {
		if ref.Qualifier != nil {
			if !strings.EqualFold(source.Name, ref.Qualifier.Name) {
				continue
			}
			if ref.Problem == NoSuchSource {
				ref.Problem, ref.Source = NoSuchColumn, source
			}
		}
		switch out := source.Output(ref.Ident.Name); {
		case out == nil:
			if source.Open || source.Table != nil && isRowID(ref.Ident.Name) {
				fallback = source
			}
		case !found:
			found, ref.Source, ref.Output, ref.Problem = true, source, *out, Resolved
		case !source.merges(out.Name):
			ref.Problem = AmbiguousName
		}
	}
	if !found && fallback != nil {
		found, ref.Source, ref.Problem = true, fallback, Resolved
	}
	return found
}

func isRowID(name string) bool {
	return slices.Contains([]string{"rowid", "oid", "_rowid_"}, strings.ToLower(name))
}
