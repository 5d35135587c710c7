package sqleval

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"trialbot/internal/profile"
)

type class uint8

// The storage classes, in the order in which SQLite sorts them.
const (
	null class = iota
	number
	text
)

// Value is a SQL value. The zero Value is NULL.
type Value struct {
	text  string
	num   float64
	class class
	real  bool
}

// Text returns s as a SQL value.
func Text(s string) Value { return Value{class: text, text: s} }

func integer(n int) Value { return Value{class: number, num: float64(n)} }

func truth(b bool) Value {
	if b {
		return integer(1)
	}
	return integer(0)
}

// Null reports whether v is NULL.
func (v Value) Null() bool { return v.class == null }

// Number returns v, if SQLite holds it as a number.
func (v Value) Number() (float64, bool) { return v.num, v.class == number }

// True reports whether v lets a row through a WHERE clause.
func (v Value) True() bool { return v.leading() != 0 }

// String returns v cast to text.
func (v Value) String() string {
	if v.class != number || v.text != "" {
		return v.text
	}
	s := strconv.FormatFloat(v.num, 'f', -1, 64)
	if v.real && !strings.Contains(s, ".") {
		s += ".0"
	}
	return s
}

// leading returns v cast to a number: that which its text begins with, or 0.
func (v Value) leading() float64 {
	if v.class != text {
		return v.num
	}
	s := strings.TrimLeft(v.text, asciiSpace)
	for end := len(s) - len(strings.TrimLeft(s, numeral)); end > 0; end-- {
		if n, err := strconv.ParseFloat(s[:end], 64); err == nil {
			return n
		}
	}
	return 0
}

const (
	asciiSpace = " \t\n\v\f\r"
	numeral    = "0123456789+-.eE"
)

// numeric converts text that is wholly a number, as a numeric column does.
func (v Value) numeric() Value {
	if v.class != text {
		return v
	}
	s := strings.Trim(v.text, asciiSpace)
	if s == "" || strings.TrimLeft(s, numeral) != "" {
		return v
	}
	n, err := strconv.ParseFloat(s, 64)
	if err != nil {
		return v
	}
	return Value{class: number, num: n, text: s, real: strings.ContainsAny(s, ".eE")}
}

// affinity is the conversion that a column or a CAST applies to what it is compared with.
type affinity uint8

const (
	noAffinity affinity = iota
	textAffinity
	numberAffinity
)

func affinityOf(declared string) affinity {
	d := strings.ToUpper(declared)
	switch {
	case strings.Contains(d, "INT"):
		return numberAffinity
	case strings.Contains(d, "CHAR"), strings.Contains(d, "CLOB"), strings.Contains(d, "TEXT"):
		return textAffinity
	case d == "", strings.Contains(d, "BLOB"):
		return noAffinity
	}
	return numberAffinity
}

// storesNumbers reports whether the cells of c that look like numbers are held as numbers.
func storesNumbers(c *profile.Column) bool {
	a := affinityOf(c.Declared)
	return a == numberAffinity || a == noAffinity && c.Kind == profile.Number && !c.AsText
}

// Cell returns the value that SQLite holds for one of c's values.
func Cell(c *profile.Column, stored string) Value {
	if storesNumbers(c) {
		return Text(stored).numeric()
	}
	return Text(stored)
}

// compare orders two values that are not NULL.
func compare(a, b Value, a2b affinity, noCase bool) int {
	switch {
	case a.class == b.class && a2b != numberAffinity:
	case a2b == numberAffinity:
		a, b = a.numeric(), b.numeric()
	case a2b == textAffinity:
		a, b = Text(a.String()), Text(b.String())
	}
	switch {
	case a.class != b.class:
		return cmp.Compare(a.class, b.class)
	case a.class == number:
		return cmp.Compare(a.num, b.num)
	case noCase:
		return strings.Compare(lower(a.text), lower(b.text))
	}
	return strings.Compare(a.text, b.text)
}

func cast(v Value, declared string) Value {
	switch {
	case v.Null():
		return v
	case affinityOf(declared) == textAffinity:
		return Text(v.String())
	case strings.Contains(declared, "INT"):
		return Value{class: number, num: math.Trunc(v.leading())}
	}
	return Value{class: number, num: v.leading(), real: true}
}

// lower folds ASCII letters only, as SQLite does.
func lower(s string) string { return shift(s, 'A', 'a') }

func shift(s string, from, to byte) string {
	var changed []byte
	for i := range len(s) {
		if s[i]-from < 26 {
			if changed == nil {
				changed = []byte(s)
			}
			changed[i] += to - from
		}
	}
	if changed == nil {
		return s
	}
	return string(changed)
}
