package importer

import (
	"slices"
	"strings"
	"unicode"
)

// joinHeaders returns headers such as "Follow-up | Control" if the row below does nothing but name
// the parts of titles that span several columns, and otherwise nil.
func joinHeaders(titles, below []string) []string {
	if !isFilled(titles[0]) || len(below) > len(titles) {
		return nil
	}
	joined, over, spans := slices.Clone(titles), "", false
	for i, part := range below {
		within := !isFilled(titles[i])
		if !within {
			over = titles[i]
		}
		if !isFilled(part) || part == titles[i] { // a title merged down is repeated
			continue
		}
		opens := i+1 < len(below) && !isFilled(titles[i+1]) && isFilled(below[i+1])
		if i == 0 || !within && !opens || !strings.ContainsFunc(part, unicode.IsLetter) {
			return nil
		}
		joined[i], spans = over+" | "+part, true
	}
	if !spans {
		return nil
	}
	return joined
}
