package slack

import (
	"regexp"
	"strings"
	"sync"
	"unicode/utf16"
)

// inbound is a message as its author typed it, without its mentions.
type inbound struct {
	plain           string
	toBot, toOthers bool
}

// unescape also straightens the quotes that phones curl.
var unescape = strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&", "\u00a0", " ", "‘", "'", "’", "'", "“", `"`, "”", `"`)

// emphasis matches bold, italics and code around whole words, which pasted text often brings along.
var emphasis = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(^|\s)(?:\*([^*\s](?:[^*\n]*[^*\s])?)\*\B|_([^_\s](?:[^_\n]*[^_\s])?)_\b|` + "`+([^`]+)`+)")
})

// parseText reads Slack's form of a message. Brackets are read before anything is unescaped,
// so that a typed "&lt;@U1&gt;" stays text.
func parseText(text, self string) inbound {
	var in inbound
	var plain strings.Builder
	for text != "" {
		before, rest, _ := strings.Cut(text, "<")
		inside, after, closed := strings.Cut(rest, ">")
		if !closed {
			plain.WriteString(text)
			break
		}
		plain.WriteString(before)
		text = after
		switch target, label, labelled := strings.Cut(inside, "|"); {
		case target == "@"+self:
			in.toBot = true
			text = strings.TrimLeft(text, ":,")
		case strings.HasPrefix(target, "@"), strings.HasPrefix(target, "!") && !strings.HasPrefix(target, "!date"):
			in.toOthers = true
		case strings.HasPrefix(target, "#"):
			plain.WriteString("#" + label)
		case labelled: // also what Slack took for an address, such as table.name
			plain.WriteString(label)
		default:
			plain.WriteString(target)
		}
	}
	in.plain = strings.TrimSpace(emphasis().ReplaceAllString(unescape.Replace(plain.String()), "$1$2$3$4"))
	return in
}

// clip shortens text to one of Slack's limits. It counts UTF-16 units, of which an emoji has two.
func clip(text string, limit int) string {
	units, cut := 0, 0
	for i, r := range text {
		if units < limit {
			cut = i
		}
		if units += utf16.RuneLen(r); units > limit {
			return text[:cut] + "…"
		}
	}
	return text
}
