package sqleval

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Pattern is a parsed LIKE or GLOB pattern.
type Pattern struct {
	parts  []part
	noCase bool
}

// part is literal text, any run of characters, or one character.
type part struct {
	literal string
	run     bool
	set     []rune // of one character: pairs of first and last; nil for any
	except  bool
}

// Like parses a LIKE pattern. escape is its ESCAPE character, or "".
func Like(pattern, escape string) Pattern {
	p := Pattern{noCase: true}
	escaped := false
	for _, r := range pattern {
		switch {
		case escaped:
			escaped = false
			p.literal(r)
		case string(r) == escape:
			escaped = true
		case r == '%' || r == '_':
			p.parts = append(p.parts, part{run: r == '%'})
		default:
			p.literal(r)
		}
	}
	return p
}

// Glob parses a GLOB pattern.
func Glob(pattern string) Pattern {
	var p Pattern
	runes := []rune(pattern)
	for i := 0; i < len(runes); i++ {
		switch r := runes[i]; r {
		case '*', '?':
			p.parts = append(p.parts, part{run: r == '*'})
		case '[':
			one := part{set: []rune{}}
			if i++; i < len(runes) && runes[i] == '^' {
				one.except = true
				i++
			}
			for first := i; i < len(runes) && (runes[i] != ']' || i == first); i++ {
				one.set = append(one.set, runes[i], runes[i])
				if i+2 < len(runes) && runes[i+1] == '-' && runes[i+2] != ']' {
					i += 2
					one.set[len(one.set)-1] = runes[i]
				}
			}
			if i >= len(runes) { // an unclosed set matches nothing
				one = part{set: []rune{}}
			}
			p.parts = append(p.parts, one)
		default:
			p.literal(r)
		}
	}
	return p
}

func (p *Pattern) literal(r rune) {
	if last := len(p.parts) - 1; last >= 0 && p.parts[last].literal != "" {
		p.parts[last].literal += string(r)
		return
	}
	p.parts = append(p.parts, part{literal: string(r)})
}

// Term returns the text that the pattern seeks: its literal parts, with a space for what lies between.
func (p Pattern) Term() string {
	var words []string
	for _, part := range p.parts {
		if part.literal != "" {
			words = append(words, part.literal)
		}
	}
	return strings.Join(words, " ")
}

// Exact reports whether the pattern has no wildcard.
func (p Pattern) Exact() bool {
	return len(p.parts) == 0 || len(p.parts) == 1 && p.parts[0].literal != ""
}

// Anywhere reports whether the pattern begins and ends with a wildcard for any text.
func (p Pattern) Anywhere() bool {
	return len(p.parts) > 0 && p.parts[0].run && p.parts[len(p.parts)-1].run
}

// Match reports whether s fits the pattern, in time at most proportional to the product of their lengths.
func (p Pattern) Match(s string) bool {
	if !p.noCase && slices.ContainsFunc(p.parts, func(one part) bool { return !strings.Contains(s, one.literal) }) {
		return false
	}
	at, next := 0, 0
	retryAt, retryNext := 0, -1 // where the last run can take one more character
	for {
		if next < len(p.parts) && p.parts[next].run {
			if next++; next == len(p.parts) {
				return true
			}
			retryAt, retryNext = at, next
			continue
		}
		if next == len(p.parts) {
			if at == len(s) {
				return true
			}
		} else if size := p.step(&p.parts[next], s[at:]); size > 0 {
			at, next = at+size, next+1
			continue
		}
		if retryNext < 0 || retryAt == len(s) {
			return false
		}
		_, size := utf8.DecodeRuneInString(s[retryAt:])
		retryAt += size
		if literal := p.parts[retryNext].literal; literal != "" {
			retryAt += skip(s[retryAt:], literal)
		}
		at, next = retryAt, retryNext
	}
}

// skip returns how many bytes of s come before the first place where literal might begin, in any case.
func skip(s, literal string) int {
	end := len(literal) - 1
	first, last := literal[0]|0x20, literal[end]|0x20
	for at := 0; at+end < len(s); at++ {
		if ((s[at]|0x20)^first)|((s[at+end]|0x20)^last) == 0 {
			return at
		}
	}
	return len(s)
}

// step returns how many bytes at the start of s fit one, or 0.
func (p Pattern) step(one *part, s string) int {
	if one.literal != "" {
		if len(s) < len(one.literal) {
			return 0
		}
		for i := range len(one.literal) {
			a, b := s[i], one.literal[i]
			if a != b && (!p.noCase || a|0x20 != b|0x20 || (a|0x20)-'a' >= 26) {
				return 0
			}
		}
		return len(one.literal)
	}
	r, size := utf8.DecodeRuneInString(s)
	inSet := one.set == nil
	for i := 0; i < len(one.set); i += 2 {
		inSet = inSet || one.set[i] <= r && r <= one.set[i+1]
	}
	if inSet == one.except {
		return 0
	}
	return size
}
