package profile

import "slices"

// Step is one join on the way from a table to another.
type Step struct {
	From, To *Column
	Many     bool // a row may meet several rows of To's table
}

// Path returns the joins that lead from one table to another, or nil unless exactly one way is
// shortest. It never passes through a table that both merely refer to, as two things that share a
// country are not thereby related.
func (p *Profile) Path(from, to *Table) []Step {
	const longest = 3
	paths := [][]Step{nil}
	for range longest {
		var next, arrived [][]Step
		for _, path := range paths {
			for _, step := range p.stepsAfter(from, path) {
				longer := append(slices.Clone(path), step)
				if next = append(next, longer); step.To.Table == to {
					arrived = append(arrived, longer)
				}
			}
		}
		if len(arrived) == 1 {
			return arrived[0]
		} else if len(arrived) > 1 {
			return nil
		}
		paths = next
	}
	return nil
}

func (p *Profile) stepsAfter(start *Table, path []Step) []Step {
	here, climbed := start, false
	for _, s := range path {
		here, climbed = s.To.Table, climbed || !s.Many
	}
	var steps []Step
	for _, j := range p.Joins {
		for _, s := range []Step{{j.From, j.To, false}, {j.To, j.From, true}} {
			seen := s.To.Table == start || slices.ContainsFunc(path, func(o Step) bool { return o.To.Table == s.To.Table })
			if s.From.Table == here && !seen && (!climbed || !s.Many) {
				steps = append(steps, s)
			}
		}
	}
	return steps
}
