package plan_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"trialbot/internal/reading"
	"trialbot/pipeline/check"
	"trialbot/pipeline/explain"
)

// Each list holds phrases about one thing in the sample; a question takes one from a few of them.
var topics = [][]string{
	{"in melanoma", "in NSCLC", "in lung cancer", "in RCC or bladder cancer", "not in breast cancer", "in glioblastoma", "in haematological malignancies"},
	{"with pembro", "with nivo + ipi", "with a PD-1 inhibitor", "without carboplatin in the regimen", "with atezo or durva", "with relatlimab"},
	{"in phase 3", "in phase 1 or 2", "that are not phase 1"},
	{"with over 300 patients", "with 100-500 patients", "with at most 80 pts", "where enrolment is missing"},
	{"started in 2018", "started after 2015", "started between 2014 and 2019", "reported since 2020"},
	{"vs placebo", "with chemo as the control", "with no comparator", "that are not placebo controlled"},
	{"with OS as a primary endpoint", "where PFS was not a primary endpoint", "with OS as the sole primary endpoint"},
	{"that are randomised", "that are not randomised", "that are recruiting", "that are completed or terminated"},
	{"with follow-up over 24 months", "with at least 2 years of follow-up"},
	{"in first line", "not in first line"},
}

var shapes = []string{
	"list trials %s", "how many trials %s", "trials %s, with their sponsor", "number of trials %s by disease", "trials %s by start year",
	"average enrolment of trials %s", "total patients across trials %s", "the 3 largest trials %s", "which sponsor has the most trials %s",
	"what percent of trials %s are sponsored by Example Pharma", "min and max enrolment of trials %s", "trials %s sorted by enrolment",
}

func questions(n int) []string {
	random := rand.New(rand.NewPCG(1, 2))
	var out []string
	for range n {
		var phrases []string
		for _, topic := range random.Perm(len(topics))[:1+random.IntN(3)] {
			phrases = append(phrases, topics[topic][random.IntN(len(topics[topic]))])
		}
		out = append(out, fmt.Sprintf(shapes[random.IntN(len(shapes))], strings.Join(phrases, " and ")))
	}
	return out
}

func TestPlannedQueriesPassTheChecksAndReadBack(t *testing.T) {
	s := openSample(t)
	checker := check.New(s.db, s.profile)
	understood := 0
	asked := questions(400)
	for _, question := range asked {
		result := s.reader.Read(question)
		if !result.Complete() {
			t.Logf("passed: %s %v %v", question, result.Unplaced, result.Tie)
			continue
		}
		understood++
		sql := s.sql(t, result)
		if report := checker.Check(t.Context(), question, result, sql); report.Wrong() {
			t.Errorf("%s\n%s\nfails the checks: %v", question, sql, report.Findings)
		}
		parsed, err := reading.FromSQL(s.profile, sql)
		if err != nil {
			t.Fatalf("%s: %v", sql, err)
		}
		explanation := explain.Question(parsed).Question
		again := s.reader.Read(explanation)
		if !again.Complete() {
			t.Errorf("cannot read back %s: %v %v", explanation, again.Unplaced, again.Tie)
			continue
		}
		if want, got := s.keys(t, result), s.keys(t, again); got != want {
			t.Errorf("%s\n%s\nread back as\n%s\n%s", question, sql, explanation, s.sql(t, again))
		}
	}
	if understood < len(asked)*9/10 {
		t.Errorf("only %d of %d questions were understood", understood, len(asked))
	}
}
