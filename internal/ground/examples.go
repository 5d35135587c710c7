package ground

import (
	"slices"

	"trialbot/internal/profile"
)

// Examples returns questions, made from this data set's own values, that the reader understands.
func (r *Reader) Examples() []Choice {
	const most = 5
	if len(r.profile.Tables) == 0 {
		return nil
	}
	table := trialTable(r.profile)
	if table == nil {
		table = slices.MaxFunc(r.profile.Tables, func(a, b *profile.Table) int { return len(a.Columns) - len(b.Columns) })
	}
	things := profile.Plural(table.Noun)
	var questions []string
	disease, drug, phase := r.typical(diseaseRole), r.typical(treatmentRole), r.typical(phaseRole)
	if disease != "" {
		questions = append(questions, "How many "+join(phase, things)+" are in "+disease+"?")
	}
	if drug != "" {
		questions = append(questions, "Which "+things+" tested "+drug+"?")
	}
	for _, c := range r.columns {
		if c.Table == table && c.Kind == profile.Category && c.isLabel() && c.Distinct > 2 && c.isText() && !c.Note.Private {
			questions = append(questions, "Number of "+things+" by "+c.Label(), "List the "+things+" where "+c.Label()+" is "+quote(profile.Trim(c.Values[0].Text)))
			break
		}
	}
	if len(r.withRole(sizeRole)) > 0 {
		questions = slices.Insert(questions, min(3, len(questions)), "The 5 largest "+things)
	}
	var examples []Choice
	for _, q := range append(questions, "How many "+things+" are there?") {
		if len(examples) < most && r.Read(q).Complete() {
			examples = append(examples, Choice{q, q})
		}
	}
	return examples
}

// typical returns a frequent value of the column with that role, or "".
func (x *lexicon) typical(role string) string {
	const tried = 20
	for _, c := range x.withRole(role) {
		for _, v := range c.Values[:min(tried, len(c.Values))] {
			tokens, _ := (&Reader{lexicon: x}).tokens(v.Text)
			for _, t := range tokens {
				if t.isFound() && t.hasRole(role) && t.values[0].concept != nil && t.values[0].concept.Kind != classKind && !c.Note.Private {
					return t.values[0].concept.Name
				}
			}
		}
	}
	return ""
}

func join(adjective, noun string) string {
	if adjective == "" {
		return noun
	}
	return adjective + " " + noun
}

// TitleSearch returns the words that look for phrase in the titles, or "" if there are none.
func (r *Reader) TitleSearch(phrase string) string {
	if titles := r.withRole(titleRole); len(titles) > 0 {
		return titles[0].Label() + " mentions " + quote(phrase)
	}
	return ""
}
