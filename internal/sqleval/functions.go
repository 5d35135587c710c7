package sqleval

import (
	"math"
	"strings"
	"unicode/utf8"

	"github.com/sqlc-dev/meyer/ast"
)

// maxGrowth bounds how much nested calls of replace() may lengthen a text.
const maxGrowth = 1 << 10

// function is a scalar function that gives NULL if any argument is NULL. Absent arguments are NULL.
type function struct {
	least, most int
	apply       func(a, b, c Value) Value
}

func trimmer(trim func(s, set string) string) function {
	return function{1, 2, func(s, set, _ Value) Value {
		if set.Null() {
			set = Text(" ")
		}
		return Text(trim(s.String(), set.String()))
	}}
}

func scalar(name string) (function, bool) {
	switch name {
	case "trim":
		return trimmer(strings.Trim), true
	case "ltrim":
		return trimmer(strings.TrimLeft), true
	case "rtrim":
		return trimmer(strings.TrimRight), true
	case "lower":
		return function{1, 1, func(s, _, _ Value) Value { return Text(lower(s.String())) }}, true
	case "upper":
		return function{1, 1, func(s, _, _ Value) Value { return Text(shift(s.String(), 'a', 'A')) }}, true
	case "length":
		return function{1, 1, func(s, _, _ Value) Value { return integer(utf8.RuneCountInString(s.String())) }}, true
	case "abs":
		return function{1, 1, func(n, _, _ Value) Value {
			return Value{class: number, num: math.Abs(n.leading()), real: n.real || n.class == text}
		}}, true
	case "replace":
		return function{3, 3, replace}, true
	case "instr":
		return function{2, 2, instr}, true
	case "substr", "substring":
		return function{2, 3, substr}, true
	}
	return function{}, false
}

func replace(s, old, with Value) Value {
	if old.String() == "" {
		return s
	}
	return Text(strings.ReplaceAll(s.String(), old.String(), with.String()))
}

func instr(s, sought, _ Value) Value {
	before, _, found := strings.Cut(s.String(), sought.String())
	if !found {
		return integer(0)
	}
	return integer(utf8.RuneCountInString(before) + 1)
}

func substr(s, from, length Value) Value {
	runes := []rune(s.String())
	size := float64(len(runes))
	start, count := math.Trunc(from.leading())-1, math.Inf(1)
	if start < -1 {
		start += size + 1
	}
	if !length.Null() {
		count = math.Trunc(length.leading())
	}
	clamp := func(at float64) int { return int(max(0, min(at, size))) }
	return Text(string(runes[clamp(start+min(count, 0)):clamp(start+max(count, 0))]))
}

func (c *compiler) call(e *ast.FuncCall) term {
	name := strings.ToLower(e.Name.Name)
	c.note(name)
	args, varies := c.all(e.Args...)
	if c.failed || e.Over != nil || e.Filter != nil {
		return c.fail()
	}
	eval := lenient(name, args, varies)
	if f, ok := scalar(name); ok && f.least <= len(args) && len(args) <= f.most {
		eval = func(cell Value) Value {
			var v [3]Value
			for i, arg := range args {
				if v[i] = arg.eval(cell); v[i].Null() {
					return Value{}
				}
			}
			return f.apply(v[0], v[1], v[2])
		}
	}
	if eval != nil && name == "replace" {
		if args[1].varies || args[2].varies {
			return c.fail()
		}
		old, with := max(len(args[1].eval(Value{}).String()), 1), len(args[2].eval(Value{}).String())
		c.growth *= max((with+old-1)/old, 1)
	}
	if eval == nil || c.growth > maxGrowth {
		return c.fail()
	}
	return term{eval: eval, varies: varies}
}

// lenient returns the functions that accept NULL, or nil.
func lenient(name string, args []term, varies bool) func(Value) Value {
	switch {
	case name == "coalesce" && len(args) >= 2, name == "ifnull" && len(args) == 2:
		return func(cell Value) (v Value) {
			for i := 0; i < len(args) && v.Null(); i++ {
				v = args[i].eval(cell)
			}
			return v
		}
	case name == "nullif" && len(args) == 2:
		return func(cell Value) Value {
			a, b := args[0].eval(cell), args[1].eval(cell)
			if !a.Null() && !b.Null() && compare(a, b, noAffinity, false) == 0 {
				return Value{}
			}
			return a
		}
	case name == "iif" && len(args) == 3:
		return func(cell Value) Value {
			if args[0].eval(cell).True() {
				return args[1].eval(cell)
			}
			return args[2].eval(cell)
		}
	case name == "typeof" && len(args) == 1:
		return func(cell Value) Value {
			v := args[0].eval(cell)
			if v.real {
				return Text("real")
			}
			return Text([]string{null: "null", number: "integer", text: "text"}[v.class])
		}
	case name == "char" && !varies:
		return func(cell Value) Value {
			runes := make([]rune, len(args))
			for i, arg := range args {
				runes[i] = rune(arg.eval(cell).leading())
			}
			return Text(string(runes))
		}
	}
	return nil
}
