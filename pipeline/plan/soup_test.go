package plan_test

import (
	"flag"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"trialbot/pipeline/plan"
)

var soups = flag.Int("soups", 3000, "how many jumbled questions to read")

// However the words of real questions are jumbled, what the planner claims to understand must run.
func TestJumbledQuestionsRunOrArePassed(t *testing.T) {
	s := openSample(t)
	phrases := slices.Concat(slices.Concat(topics...), shapes, []string{
		"or not and but both either only vs , ? ( ) / + - each per top 3 those what about also drop any alone", `acronym is "x" contains blank DEMO-0007 first latest most sorted by chart`,
	})
	words := strings.Fields(strings.ReplaceAll(strings.Join(phrases, " "), "%s", ""))
	random := rand.New(rand.NewPCG(3, 4))
	jumble := func() string {
		var parts []string
		for range 1 + random.IntN(5) {
			at := random.IntN(len(words))
			parts = append(parts, words[at:min(len(words), at+1+random.IntN(3))]...)
		}
		return strings.Join(parts, " ")
	}
	ran := 0
	for range *soups {
		question, earlier := jumble(), []string{jumble()}[:random.IntN(2)]
		func() {
			defer func() {
				if r := recover(); r != nil {
					t.Errorf("%q after %q: %v", question, earlier, r)
				}
			}()
			result := s.reader.Read(question, earlier...)
			if !result.Complete() {
				return
			}
			sql, err := plan.SQL(s.profile, &result.Reading)
			if err != nil {
				return
			}
			ran++
			if _, err := s.db.Query(t.Context(), sql); err != nil {
				t.Errorf("%q after %q: %v\n%s", question, earlier, err, sql)
			}
		}()
	}
	if ran < *soups/20 {
		t.Errorf("only %d of %d ran", ran, *soups)
	}
}
