package synth

import (
	"slices"
	"strings"
	"unicode"

	"trialbot/internal/profile"
)

// narrow is the most columns that a data set may have for all its tables to be described.
const narrow = 40

// relevant returns the tables to describe: those of the columns in focus, those named by the model
// or resembling a word of the questions, and what joins them. With no clue, it returns all.
func relevant(p *profile.Profile, focus []*profile.Column, named []*profile.Table, questions []string) []*profile.Table {
	columns := 0
	for _, t := range p.Tables {
		columns += len(t.Columns)
	}
	seeds := slices.Clone(named)
	for _, c := range focus {
		if !widespread(p, c) {
			seeds = append(seeds, c.Table)
		}
	}
	said := words(strings.Join(questions, " "))
	for _, t := range p.Tables {
		if slices.ContainsFunc(words(t.Name+" "+t.Noun), func(name string) bool {
			return slices.ContainsFunc(said, func(w string) bool { return resembles(w, name) })
		}) {
			seeds = append(seeds, t)
		}
	}
	if columns <= narrow || len(seeds) == 0 {
		return p.Tables
	}
	chosen := map[*profile.Table]bool{seeds[0]: true}
	for _, t := range seeds {
		connect(p, chosen, t)
	}
	return slices.DeleteFunc(slices.Clone(p.Tables), func(t *profile.Table) bool { return !chosen[t] })
}

// widespread reports whether so many tables have a column of c's name that it points at none.
func widespread(p *profile.Profile, c *profile.Column) bool {
	n := 0
	for _, t := range p.Tables {
		if t.Column(c.Name) != nil {
			n++
		}
	}
	return n > 3
}

func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// resembles reports whether two words begin alike, as "prescribed" and "prescriptions" do.
func resembles(a, b string) bool {
	n := min(len(a), len(b), 6)
	return n >= 4 && a[:n] == b[:n]
}

// connect adds t to chosen, with the tables on a shortest path of joins between them.
func connect(p *profile.Profile, chosen map[*profile.Table]bool, t *profile.Table) {
	cameFrom := map[*profile.Table]*profile.Table{t: nil}
	for queue := []*profile.Table{t}; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		if chosen[at] {
			for ; at != nil; at = cameFrom[at] {
				chosen[at] = true
			}
			return
		}
		for _, j := range p.Joins {
			for _, step := range [][2]*profile.Table{{j.From.Table, j.To.Table}, {j.To.Table, j.From.Table}} {
				if _, seen := cameFrom[step[1]]; step[0] == at && !seen {
					cameFrom[step[1]], queue = at, append(queue, step[1])
				}
			}
		}
	}
	chosen[t] = true
}

// columnsNamed finds what a model means by a column's name, which it may have quoted or qualified.
func columnsNamed(p *profile.Profile, name string) (found []*profile.Column) {
	name = strings.NewReplacer(`"`, "", "`", "").Replace(strings.TrimSpace(name))
	for _, t := range p.Tables {
		for _, c := range t.Columns {
			if strings.EqualFold(name, c.Name) || strings.EqualFold(name, t.Name+"."+c.Name) {
				found = append(found, c)
			}
		}
	}
	return found
}
