package model

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"
	"sync"

	"trialbot/internal/profile"
)

//go:embed words/personal.txt
var personalHeaders string

var personalHeader = sync.OnceValue(func() *regexp.Regexp {
	patterns := strings.Split(strings.TrimSpace(personalHeaders), "\n")
	return regexp.MustCompile(strings.Join(slices.DeleteFunc(patterns, func(p string) bool { return p[0] == '#' }), "|"))
})

var camelCase = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)

// public reports whether c holds labels that repeat, and that are neither private nor about people.
// Names repeat too, in a table of visits, and nobody may have thought to mark them.
func public(p *profile.Profile, c *profile.Column) bool {
	return c.Kind == profile.Category && c != c.Table.Key && !slices.ContainsFunc(twins(p, c), func(twin *profile.Column) bool {
		return twin.Note.Private || personalHeader().MatchString(strings.TrimSpace(phrase(camelCase.ReplaceAllString(twin.Name, "$1 $2"))))
	})
}

func private(p *profile.Profile, c *profile.Column) bool {
	return slices.ContainsFunc(twins(p, c), func(twin *profile.Column) bool { return twin.Note.Private })
}

// twins returns c, its identical copies, and the columns that it is joined to: all hold its values.
func twins(p *profile.Profile, c *profile.Column) []*profile.Column {
	found := slices.DeleteFunc(slices.Clone(c.Table.Columns), func(other *profile.Column) bool { return other.Original() != c.Original() })
	for _, j := range p.Joins {
		if j.From == c || j.To == c {
			found = append(found, j.From, j.To)
		}
	}
	return found
}
