package profile

import (
	"net/url"
	"strings"

	"trialbot/internal/sqltext"
)

// Expr is the column's name in SQL, qualified with alias unless that is "".
func (c *Column) Expr(alias string) string {
	if alias == "" {
		return sqltext.Ident(c.Name)
	}
	return sqltext.Ident(alias) + "." + sqltext.Ident(c.Name)
}

// Trimmed is the cell without its padding. For a column with none it is Expr.
func (c *Column) Trimmed(alias string) string {
	switch c.Padding {
	case "":
		return c.Expr(alias)
	case " ":
		return "TRIM(" + c.Expr(alias) + ")"
	}
	return "TRIM(" + c.Expr(alias) + ", " + sqltext.Chars(c.Padding) + ")"
}

// Clean is the cell without its padding, and NULL if it is blank. For a tidy column it is Expr.
func (c *Column) Clean(alias string) string {
	if c.BlankText {
		return "NULLIF(" + c.Trimmed(alias) + ", '')"
	}
	return c.Trimmed(alias)
}

// BlankTest is true of the cells that Blank counts, and false of all others.
func (c *Column) BlankTest(alias string) string {
	if c.BlankText {
		return c.Clean(alias) + " IS NULL"
	}
	return c.Expr(alias) + " IS NULL"
}

// Numeric is the number that the cell begins with, and NULL, never 0, where it begins with none.
func (c *Column) Numeric(alias string) string {
	if c.StoresNumbers && !c.BlankText {
		return c.Expr(alias)
	}
	text := c.Clean(alias)
	unsure := c.Kind != Number || c.NoNumber > 0
	if unsure {
		text = c.Trimmed(alias)
	}
	number := text
	if c.Thousands {
		number = "REPLACE(" + text + ", ',', '')"
	}
	number = "CAST(" + number + " AS REAL)"
	if !unsure {
		return number
	}
	test := text + " GLOB '[0-9]*'"
	if c.Signed || c.Kind != Number {
		test = "LTRIM(LTRIM(" + text + ", '+-'), '.') GLOB '[0-9]*'"
	}
	return "CASE WHEN " + test + " THEN " + number + " END"
}

// Literal writes one of Values so that SQLite finds it equal to the cells that hold it.
func (c *Column) Literal(value string) string {
	if _, rest, ok := leadingNumber(value); ok && rest == "" && c.StoresNumbers {
		return value
	}
	return sqltext.String(value)
}

// URL returns the address of a cell, or "" if it has none. Where the link is known by the form of
// the ids, each cell is judged by its own form, since a column may mix registries.
func (c *Column) URL(cell string) string {
	link, id := c.Link, Trim(cell)
	if link == "" || id == "" {
		return ""
	}
	if c.Note.Link == "" {
		_, f := formOf(nameWords(c.Name), id)
		if f == nil {
			return ""
		}
		link = f.Link
	}
	escaped := strings.ReplaceAll(url.QueryEscape(id), "+", "%20")
	if c.Note.Link == "" {
		escaped = strings.ReplaceAll(escaped, "%2F", "/") // a DOI's slash
	}
	return strings.ReplaceAll(link, "{}", escaped)
}
