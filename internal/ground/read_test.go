package ground_test

import (
	"slices"
	"strings"
	"testing"

	"trialbot/internal/ground"
	"trialbot/internal/profile/profiletest"
	"trialbot/internal/reading"
)

func sampleReader(t testing.TB) *ground.Reader {
	_, p := profiletest.Sample(t)
	return ground.New(p)
}

func TestIntents(t *testing.T) {
	r := sampleReader(t)
	for question, want := range map[string]ground.Intent{
		"hello":                               ground.Help,
		"what can you do?":                    ground.Help,
		"thanks!":                             ground.Thanks,
		"hi, melanoma trials please":          ground.Query,
		"my patient has lupus, is pembro ok?": ground.Advice,
		"which is better, nivo or pembro":     ground.Advice,
		"please delete the melanoma trials":   ground.Write,
		"add a phase 3 trial to the table":    ground.Write,
		"what was the hazard ratio":           ground.Lacks,
		"trials with sites in Germany":        ground.Lacks,
	} {
		if got := r.Read(question).Intent; got != want {
			t.Errorf("%s: intent %d, want %d", question, got, want)
		}
	}
}

func TestEachSideOfATieCanBeAsked(t *testing.T) {
	r := sampleReader(t)
	for _, question := range []string{"docetaxel trials", "melanoma trials from 2019", "TNBC trials", "pembro and atezo trials", "active trials"} {
		tie := r.Read(question).Tie
		if tie == nil {
			t.Errorf("%s: no tie", question)
			continue
		}
		var keys []string
		for _, choice := range tie.Choices {
			result := r.Read(choice.Question)
			if !result.Complete() || slices.Contains(keys, result.Key()) {
				t.Errorf("%s: the choice %q is not a reading of its own", question, choice.Question)
			}
			keys = append(keys, result.Key())
		}
	}
}

func TestSaysWhatItDidWithWords(t *testing.T) {
	r := sampleReader(t)
	result := r.Read("keytruda in melanomma among the frail")
	if len(result.Unplaced) != 1 || result.Unplaced[0].Text != "frail" {
		t.Errorf("unplaced: %v", result.Unplaced)
	}
	for phrase, as := range map[string]string{"keytruda": "Pembrolizumab", "melanomma": "melanoma"} {
		if !slices.ContainsFunc(result.Substitutions, func(s ground.Substitution) bool { return s.Phrase == phrase && s.As[0] == as }) {
			t.Errorf("no substitution of %s in %v", phrase, result.Substitutions)
		}
	}
}

func TestNeverCorrectsOneDrugIntoAnother(t *testing.T) {
	r := sampleReader(t)
	for _, drug := range []string{"erlotinib", "daunorubicin", "vinblastine", "nivolizomib"} {
		if result := r.Read(drug + " trials"); result.Complete() && len(result.Where.Leaves()[0].Values) > 0 && !strings.EqualFold(result.Where.Leaves()[0].Terms[0], drug) {
			t.Errorf("%s was read as %v", drug, result.Where.Leaves()[0].Terms)
		}
	}
}

func TestLearnedTerms(t *testing.T) {
	r := sampleReader(t)
	pelvic, renal := r.Read("prostate or bladder").Where, r.Read("renal").Where
	if r.Read("GU trials").Complete() {
		t.Fatal("the term is known before it is taught")
	}
	taught := r.WithTerms([]ground.Term{{Phrase: "gu", Condition: pelvic}})
	if got, want := taught.Read("how many phase 3 GU trials"), r.Read("how many phase 3 prostate or bladder trials"); got.Key() != want.Key() || len(got.Learned) != 1 {
		t.Errorf("the term was not used: %+v", got)
	}
	tie := r.WithTerms([]ground.Term{{Phrase: "gu", Condition: pelvic}, {Phrase: "GU", Condition: renal}}).Read("GU trials").Tie
	if tie == nil || !reading.Same(r.Read(tie.Choices[0].Question).Where, pelvic) || !reading.Same(r.Read(tie.Choices[1].Question).Where, renal) {
		t.Errorf("conflicting terms gave %+v", tie)
	}
}

func TestExamplesComeFromTheData(t *testing.T) {
	examples := sampleReader(t).Examples()
	if len(examples) < 4 || !strings.Contains(examples[0].Question, "lung") {
		t.Errorf("examples: %v", examples)
	}
}

var typical = []string{
	"how many 2L+ phase III nsclc trials", "nivo/ipi in rcc or melanoma, not vs placebo, since 2018 with over 500 pts",
	"top 3 pembrolizimab trials by enrolment", "what percent of completed trials had OS as the only primary endpoint",
	`list trials where Phase is "Phase 3" and not (Regimen contains "nivo" or Enrolment is at least 5) by Disease`,
	"same for phase 2 or 3, drop the year filter, chart that", "sponsors with 8+ trials started 2019-03-01 to jan 2021",
}

func FuzzRead(f *testing.F) {
	r := sampleReader(f)
	for i, question := range typical {
		f.Add(question, typical[(i+1)%len(typical)])
	}
	f.Fuzz(func(t *testing.T, question, earlier string) {
		result := r.Read(question, earlier)
		for _, u := range result.Unplaced {
			if u.Start > u.End || u.End > len(question) {
				t.Errorf("%q lies outside the question", u.Text)
			}
		}
		if result.Complete() && result.Key() != r.Read(question, earlier).Key() {
			t.Error("two readings of one question differ")
		}
	})
}

func BenchmarkRead(b *testing.B) {
	r := sampleReader(b)
	for i := 0; b.Loop(); i++ {
		r.Read(typical[i%len(typical)])
	}
}

func TestABreakdownIsNeverDropped(t *testing.T) {
	r := sampleReader(t)
	for _, question := range []string{"number of trials by regimen", "how many trials by drug", "trials by comparator", "count by sponsor"} {
		if result := r.Read(question); result.Complete() && len(result.Groups) == 0 {
			t.Errorf("%s is answered with no groups", question)
		}
	}
}

func TestAColumnAfterAnIDIsShown(t *testing.T) {
	if shown := sampleReader(t).Read("DEMO-0007 status + sponsor").Show; len(shown) != 2 {
		t.Errorf("%d columns are shown", len(shown))
	}
}
