package profile

import (
	"net/url"
	"strings"
)

// URL returns the address of one cell, or of several at once, or "" if there is none. Where the link
// is known by the form of the ids, each cell is judged by its own, since a column may mix registries.
func (c *Column) URL(cells ...string) string {
	if c.Link == "" || len(cells) == 0 {
		return ""
	}
	header, link := nameWords(c.Name), c.Note.Link
	ids := make([]string, len(cells))
	for i, cell := range cells {
		ids[i] = Trim(cell)
		_, f := formOf(header, ids[i])
		switch {
		case ids[i] == "", f == nil && (c.Note.Link == "" || len(cells) > 1):
			return ""
		case len(cells) > 1:
			if f.Several == "" || f.Link != c.Link {
				return ""
			}
			link = f.Several
		case c.Note.Link == "":
			link = f.Link
		}
	}
	escaped := strings.ReplaceAll(url.QueryEscape(strings.Join(ids, " ")), "+", "%20")
	if c.Note.Link == "" {
		escaped = strings.ReplaceAll(escaped, "%2F", "/") // of a DOI
	}
	return strings.ReplaceAll(link, "{}", escaped)
}
