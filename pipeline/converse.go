package pipeline

import (
	"context"
	"fmt"
	"strings"

	"trialbot/internal/ground"
	"trialbot/pipeline/check"
	"trialbot/pipeline/check/finding"
	"trialbot/pipeline/explain"
)

// converse returns the reply to a message that is no question about the data, or nil.
func (p *Pipeline) converse(asked *ground.Result) *Answer {
	switch asked.Intent {
	case ground.Help:
		about := strings.TrimSpace(p.Profile.About + " " + p.holdings())
		return &Answer{Status: Clarify, Message: "Ask me about this data set in plain words.\n" + about, Choices: p.base.Examples()}
	case ground.Thanks:
		return &Answer{Status: Clarify, Message: "You are welcome. Ask another question whenever you like."}
	case ground.Advice:
		return &Answer{Status: Declined, Message: "I cannot advise on a patient or say which treatment is better. I only report what this table holds, such as which trials studied a drug."}
	case ground.Write:
		return &Answer{Status: Declined, Message: "I can only read this data set, never change it. Its owner can correct the file, and an admin can then reindex it."}
	}
	return nil
}

func (p *Pipeline) lacking(asked *ground.Result) *Answer {
	return &Answer{Status: Declined, Message: fmt.Sprintf("This data set does not record %s, so I cannot answer that.\n%s", asked.Missing, p.holdings())}
}

// holdings says what there is to ask about.
func (p *Pipeline) holdings() string {
	const most = 14
	var names []string
	for _, t := range p.Profile.Tables {
		if len(p.Profile.Tables) > 1 {
			names = append(names, t.Name)
			continue
		}
		for _, c := range p.base.Columns(t) {
			names = append(names, c.Label())
		}
	}
	if len(names) > most {
		names = append(names[:most], fmt.Sprintf("and %d more", len(names)-most))
	}
	if len(names) == 0 {
		return "It is empty."
	}
	return "You can ask about: " + strings.Join(names, "; ") + "."
}

func askWhich(tie *ground.Tie) *Answer {
	question := "Which do you mean by “%s”: %s?"
	if len(tie.Choices) == 1 {
		question = "I cannot match “%s” exactly. Shall I take it as: %s?"
	}
	var labels []string
	for _, c := range tie.Choices {
		labels = append(labels, c.Label)
	}
	return &Answer{Status: Clarify, Message: fmt.Sprintf(question, tie.Phrase, strings.Join(labels, ", or ")), Choices: tie.Choices}
}

// askAbout says which words could not be placed, and offers the nearby questions that can be answered.
func (p *Pipeline) askAbout(ctx context.Context, q Question, unplaced []ground.Phrase) *Answer {
	const most = 5
	if len(unplaced) == 0 {
		return &Answer{Status: Declined, Message: "This data set has no tables."}
	}
	a := &Answer{Status: Clarify}
	offer := func(label string, u ground.Phrase, words string) {
		text := strings.Join(strings.Fields(q.Text[:u.Start]+words+q.Text[u.End:]), " ")
		if len(unplaced) == 1 && u.End > u.Start && p.Ground(ctx, Question{Text: text, Context: q.Context}).Complete() {
			a.Choices = append(a.Choices, ground.Choice{Label: label, Question: text})
		}
	}
	var phrases, nearest []string
	for _, u := range unplaced[:min(most, len(unplaced))] {
		phrases = append(phrases, "“"+u.Text+"”")
	}
	first := unplaced[0]
	for _, n := range p.base.Nearest(first.Text) {
		if !strings.EqualFold(n, first.Text) {
			nearest = append(nearest, "“"+n+"”")
			offer(n, first, n)
		}
	}
	if words := p.base.TitleSearch(first.Text); words != "" {
		offer(words, first, ", "+words+",")
	}
	offer("Ask without “"+first.Text+"”", first, "")
	a.Message = "I could not place " + explain.Join(phrases, "or") + ".\n"
	if len(nearest) > 0 {
		a.Message += "The nearest that I know: " + explain.Join(nearest, "and") + "."
	} else {
		a.Message += "Could you put it another way? " + p.holdings()
	}
	return a
}

// doubt is the reply when the checks find an error in the planner's own query.
func doubt(asked *ground.Result, sql string, findings []check.Finding) *Answer {
	var reasons []string
	for _, f := range findings {
		if f.Severity == finding.Error {
			reasons = append(reasons, f.Message)
		}
	}
	return &Answer{Status: Clarify, SQL: sql, Findings: findings, Message: fmt.Sprintf(
		"I read this as “%s”, but my own checks doubt it, so I give no result. %s Could you put it another way?",
		explain.Reading(&asked.Reading), strings.Join(reasons, " "))}
}
