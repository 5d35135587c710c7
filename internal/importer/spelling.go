package importer

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/width"
)

// A number or a date can be spelt in two conventions, which a cell alone may not tell apart.
const (
	decimalPoint, decimalComma = 0, 1
	monthFirst, dayFirst       = 0, 1
)

const longestSpelling = 40

var (
	numberForms = [2]*regexp.Regexp{
		decimalPoint: regexp.MustCompile(`^[-+−]?((0|[1-9]\d*|[1-9]\d{0,2}([, '’\x{a0}\x{202f}]\d{3})+)(\.\d+)?|\.\d+|\d\.\d+[eE][-+]?\d+|\d[eE][-+]\d+)$`),
		decimalComma: regexp.MustCompile(`^[-+−]?((0|[1-9]\d*|[1-9]\d{0,2}([. '’\x{a0}\x{202f}]\d{3})+)(,\d+)?|\d,\d+[eE][-+]?\d+)$`),
	}
	yearFirst  = regexp.MustCompile(`^(\d{4})[-/.](\d\d?)[-/.](\d\d?)$`)
	yearLast   = regexp.MustCompile(`^(\d\d?)[-/.](\d\d?)[-/.](\d{4})$|^(\d\d?)/(\d\d?)/(\d\d)$|^(\d\d)[-.](\d\d)[-.](\d\d)$`)
	ordinal    = regexp.MustCompile(`(\d)(st|nd|rd|th)\b`)
	timeOfDay  = regexp.MustCompile(`(?i)[ T](\d\d?):(\d\d)(:\d\d)?(?: ?([ap])m)?$`)
	identifier = regexp.MustCompile(`^(NCT\d{8}|\d{4}-\d\d-\d\d|\d{7,}|https?://\S+)$`)
)

func looksLikeData(title string) bool { return identifier.MatchString(strings.TrimSpace(title)) }

// readNumber returns an int64, a float64, or nil for text. Digits with a leading zero, or too many
// to be kept exactly, are an id and so text.
func readNumber(cell string, convention int) any {
	if n, err := strconv.ParseInt(cell, 10, 64); err == nil && cell[0] > '0' && len(cell) <= 15 {
		return n
	}
	if len(cell) > longestSpelling {
		return nil
	}
	if cell = width.Fold.String(cell); !numberForms[convention].MatchString(cell) {
		return nil
	}
	plain := strings.Map(func(r rune) rune {
		switch {
		case r == rune(".,"[convention]):
			return '.'
		case r == '−':
			return '-'
		case strings.ContainsRune("0123456789+-eE", r):
			return r
		}
		return -1
	}, cell)
	if !strings.ContainsAny(plain, ".eE") {
		if n, err := strconv.ParseInt(plain, 10, 64); err == nil && len(plain) <= 15 {
			return n
		}
		return nil
	}
	if x, err := strconv.ParseFloat(plain, 64); err == nil {
		return x
	}
	return nil
}

// readDate returns the date in ISO form, no more exact than it was written, or "".
func readDate(cell string, convention int) string {
	if len(cell) < 6 || len(cell) > longestSpelling || !strings.ContainsAny(cell[len(cell)-1:], "0123456789mM") {
		return ""
	}
	for _, layout := range []string{time.DateOnly, "2006-01"} {
		if len(cell) == len(layout) && cell[4] == '-' {
			if _, err := time.Parse(layout, cell); err == nil {
				return cell
			}
		}
	}
	day, clock := splitTime(cell)
	if m := yearFirst.FindStringSubmatch(day); m != nil {
		return reformat(m[1]+" "+m[2]+" "+m[3], time.DateOnly, clock, "2006 1 2")
	}
	if m := yearLast.FindStringSubmatch(day); m != nil {
		text := strings.Join(strings.Fields(strings.Join(m[1:], " ")), " ")
		order := [2]string{monthFirst: "1 2 ", dayFirst: "2 1 "}[convention]
		return reformat(text, time.DateOnly, clock, order+"2006", order+"06")
	}
	words := strings.Fields(strings.Map(func(r rune) rune {
		if strings.ContainsRune(",./-", r) {
			return ' '
		}
		return r
	}, ordinal.ReplaceAllString(strings.Replace(day, "Sept ", "Sep ", 1), "$1")))
	text := strings.Join(words, " ")
	switch {
	case len(words) == 2 && strings.Contains(day, "/"):
		return reformat(text, "2006-01", "", "1 2006")
	case len(words) == 2:
		return reformat(text, "2006-01", "", "Jan 2006", "January 2006")
	}
	return reformat(text, time.DateOnly, clock,
		"2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006", "2 Jan 06", "2006 Jan 2", "2Jan2006")
}

// splitTime parts a date from its time of day, which it returns as " 15:04:05", or "" for midnight.
func splitTime(cell string) (day, clock string) {
	m := timeOfDay.FindStringSubmatch(cell)
	if m == nil {
		return cell, ""
	}
	hour, _ := strconv.Atoi(m[1])
	if m[4] != "" {
		if hour %= 12; strings.EqualFold(m[4], "p") {
			hour += 12
		}
	}
	clock = fmt.Sprintf(" %02d:%s%s", hour, m[2], (m[3] + ":00")[:3])
	return strings.TrimSuffix(cell, m[0]), strings.TrimSuffix(clock, " 00:00:00")
}

func reformat(text, iso, clock string, layouts ...string) string {
	for _, layout := range layouts {
		if t, err := time.Parse(layout, text); err == nil {
			if !strings.Contains(layout, "2006") && t.Year() > time.Now().Year()+20 {
				t = t.AddDate(-100, 0, 0)
			}
			return t.Format(iso) + clock
		}
	}
	return ""
}
