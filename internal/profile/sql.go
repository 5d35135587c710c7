package profile

import (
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
