package pipeline

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"trialbot/bank"
	"trialbot/internal/dataset"
	"trialbot/internal/model"
	"trialbot/internal/model/modeltest"
	"trialbot/internal/notes"
	"trialbot/internal/sample"
	"trialbot/internal/state"
	"trialbot/pipeline/synth"
)

// openWithModel opens the data set at path, or the sample, with a fresh state.
func openWithModel(t testing.TB, path string, n *notes.Notes, c ModelConfig) *Pipeline {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	st, err := state.Open(t.Context(), t.TempDir())
	check(err)
	t.Cleanup(func() { _ = st.Close() })
	if path == "" {
		path, err = sample.Write(t.TempDir())
		check(err)
		n, err = notes.Load(strings.TrimSuffix(path, ".db") + ".notes.yaml")
		check(err)
	}
	p, err := Open(t.Context(), Config{DB: path, Notes: n, State: st, Model: c})
	check(err)
	t.Cleanup(func() { _ = p.Close() })
	return p
}

func sampleWithModel(t *testing.T, play func(modeltest.Call) modeltest.Response) (*Pipeline, *modeltest.Server) {
	server := modeltest.New(t, play)
	return openWithModel(t, "", nil, ModelConfig{Client: server.Client(model.OpenAI)}), server
}

// playing gives one reply to the decomposition, and another to every other call.
func playing(decomposition, query string) func(modeltest.Call) modeltest.Response {
	return func(c modeltest.Call) modeltest.Response {
		if c.Wants("sql") {
			return modeltest.Response{Text: query}
		}
		return modeltest.Response{Text: decomposition}
	}
}

func askModel(t testing.TB, p *Pipeline, thread ...string) *Answer {
	last := len(thread) - 1
	return p.Ask(t.Context(), Question{Text: thread[last], Context: thread[:last], Strategy: ModelOnly})
}

func addExamples(t testing.TB, p *Pipeline, examples ...*bank.Example) {
	t.Helper()
	for _, e := range examples {
		e.Origin, e.State = bank.FromImport, bank.Checked
	}
	if err := p.Bank().Add(t.Context(), examples...); err != nil {
		t.Fatal(err)
	}
}

const (
	countMelanoma = `SELECT COUNT(DISTINCT trial_id) FROM trials WHERE disease = 'Melanoma'`
	andPhase3     = ` AND phase = 'Phase 3'`
)

func sameCount(t *testing.T, p *Pipeline, a *Answer, sql string) {
	t.Helper()
	want, err := p.Data.Query(t.Context(), sql)
	if err != nil || a.Status != Answered || a.Source != Model || a.Result.Rows[0][0] != want.Rows[0][0] {
		t.Fatalf("want the count of %s (%v), but got %s: %s\n%s", sql, err, a.Status, a.Message, a.SQL)
	}
}

func TestTheModelPathIsTracedAndRemembered(t *testing.T) {
	p, server := sampleWithModel(t, playing(
		`{"parts": [{"question": "Which trials are in phase 3?", "column": "phase", "operator": "=", "value": "Phase 3"}]}`,
		`{"sql": "`+countMelanoma+andPhase3+`;"}`))
	addExamples(t, p, &bank.Example{
		Question: "big phase 2 trials", SQL: `SELECT trial_id FROM trials WHERE enrolment > 431 AND phase = 'Phase 2'`,
		Decomposition: []bank.SubQuestion{{Question: "Which trials are in phase 2?", Column: "phase"}},
	})
	const question = "how many phase 3 melanoma trials?"
	a := askModel(t, p, question)
	sameCount(t, p, a, countMelanoma+andPhase3)
	if hit := a.Trace.Parts[0].Examples[0]; hit.Pattern != "phase = ?" || hit.Score < 0.5 || a.ModelCalls != 2 || a.Trace.Usage.PromptTokens == 0 {
		t.Errorf("the trace is %+v", a.Trace)
	}
	if prompt := server.Calls()[1].User; !strings.Contains(prompt, "=> WHERE phase = 'Phase 2'") || !strings.Contains(prompt, `"disease": 'Melanoma'`) {
		t.Errorf("the example or the spelling is missing from:\n%s", prompt)
	}
	var stored synth.Trace
	if text, err := json.Marshal(a.Trace); err != nil || json.Unmarshal(text, &stored) != nil || !cmp.Equal(&stored, a.Trace) {
		t.Errorf("the trace changes in JSON: %s", cmp.Diff(a.Trace, &stored))
	}

	if again := askModel(t, p, question); again.SQL != a.SQL || again.ModelCalls != 0 || !again.Trace.Cached || len(server.Calls()) != 2 {
		t.Errorf("asked again, it made %d calls", len(server.Calls())-2)
	}
	addExamples(t, p, &bank.Example{Question: "all trials", SQL: "SELECT trial_id FROM trials"})
	if askModel(t, p, question).ModelCalls != 2 {
		t.Error("the answer outlived a change to the bank")
	}
	p.model.cache.Notes.About = "changed"
	if askModel(t, p, question).ModelCalls != 2 {
		t.Error("the answer outlived a change to the notes")
	}
}

func TestErrorsGoBackToTheModel(t *testing.T) {
	right := countMelanoma + ` AND sponsor = 'Example Pharma'`
	p, server := sampleWithModel(t, modeltest.SQL("SELECT COUNT( FROM", countMelanoma+` AND sponsor = 'Zorblax'`, right))
	a := askModel(t, p, "how many melanoma trials by the zorblax people?")
	sameCount(t, p, a, right)
	calls := server.Calls()
	if len(calls) != 4 || !strings.Contains(calls[2].User, "system error") || a.Trace.Chosen != 2 || len(a.Corrections) != 2 {
		t.Fatalf("%d calls, and the trace is %+v", len(calls), a.Trace)
	}
	if prompt := calls[3].User; !strings.Contains(prompt, "value error") || !strings.Contains(prompt, "nearest first:\n\"sponsor\": '") {
		t.Errorf("the second correction lacks the error or the values:\n%s", prompt)
	}
}

func TestADoubtfulQueryIsNeverAnAnswer(t *testing.T) {
	const pretreated = "how many melanoma trials in the frail?"
	for name, c := range map[string]struct{ question, decomposition, query string }{
		"a write":              {"how many melanoma trials?", `{}`, `{"sql": "DELETE FROM trials"}`},
		"a count from memory":  {"how many trials?", `{}`, `{"sql": "SELECT 42"}`},
		"advice as a cell":     {"list the trials", `{}`, `{"sql": "SELECT 'Give 200 mg' FROM trials"}`},
		"dropped words":        {pretreated, `{}`, `{"sql": "` + countMelanoma + `"}`},
		"a false account":      {pretreated, `{}`, `{"sql": "` + countMelanoma + `", "words": [{"phrase": "frail", "column": "disease"}]}`},
		"a predicate, ignored": {pretreated, `{"parts": [{"question": "?", "column": "status", "value": "frail"}]}`, `{"sql": "` + countMelanoma + `", "words": [{"phrase": "frail"}]}`},
		"a value not stored":   {pretreated, `{}`, `{"sql": "` + countMelanoma + ` AND status = 'Frail'"}`},
	} {
		p, server := sampleWithModel(t, playing(c.decomposition, c.query))
		if a := askModel(t, p, c.question); a.Status != Clarify || a.Result != nil || len(a.Findings) == 0 || len(server.Calls()) != 3 {
			t.Errorf("%s: %s after %d calls: %s\n%s", name, a.Status, len(server.Calls()), a.Message, a.SQL)
		}
	}
}

func TestADroppedConditionIsRestoredOrRefused(t *testing.T) {
	p, _ := sampleWithModel(t, modeltest.SQL(countMelanoma))
	if a := askModel(t, p, "how many phase 3 melanoma trials?"); a.Status != Clarify {
		sameCount(t, p, a, countMelanoma+andPhase3)
	}
}

func TestTheBestCandidateIsKept(t *testing.T) {
	p, server := sampleWithModel(t, modeltest.SQL(countMelanoma, "SELECT (", "SELECT )", "never asked for"))
	if a := askModel(t, p, "how many melanoma trials in the frail?"); a.SQL != countMelanoma || a.Trace.Chosen != 0 || len(server.Calls()) != 4 {
		t.Errorf("kept %q after %d calls", a.SQL, len(server.Calls()))
	}
}

func TestAGuessIsOwnedUp(t *testing.T) {
	for _, c := range []struct{ question, query, want string }{
		{"how many melanoma trials in the frail?", `"sql": "` + countMelanoma + ` AND therapy_line = 'Maintenance'"`, `"Maintenance"; not verified`},
		{"how many melanoma trials, matey?", `"sql": "` + countMelanoma + `", "words": [{"phrase": "matey", "column": ""}]`, "“matey” to add no condition; not verified"},
	} {
		p, _ := sampleWithModel(t, playing("not even JSON", "{"+c.query+"}"))
		a := p.Ask(t.Context(), Question{Text: c.question})
		if a.Status != Answered || !strings.Contains(a.Message, c.want) || !strings.Contains(strings.Join(a.View.Reading, "\n"), c.want) {
			t.Errorf("%s: %s: %s", c.question, a.Status, a.Message)
		}
	}
}

func TestAListNamesItsTrials(t *testing.T) {
	for _, columns := range []string{"sponsor", "DISTINCT acronym, sponsor", "*"} {
		p, _ := sampleWithModel(t, modeltest.SQL("SELECT "+columns+" FROM trials WHERE disease = 'Melanoma'"))
		a := askModel(t, p, "list melanoma trials with their sponsor")
		if a.Status != Answered || !slices.Contains(a.Result.Columns, "trial_id") || !slices.Contains(a.Result.Columns, "sponsor") || len(a.Result.Columns) > 12 {
			t.Errorf("SELECT %s became %s: %s", columns, a.SQL, a.Message)
		}
	}
}

func TestAMissedSpellingMattersOnceTrialsAreNamed(t *testing.T) {
	p, _ := sampleWithModel(t, modeltest.SQL(`SELECT randomised FROM trials WHERE disease = 'Non-Small Cell Lung Cancer'`))
	a := askModel(t, p, "list the nsclc trials")
	if want := firstCell(t, p, `SELECT count(*) FROM trials WHERE disease LIKE 'non%'`); a.Status != Answered || fmt.Sprint(a.Result.Total) != want {
		t.Errorf("want %s rows: %s\n%s", want, a.Message, a.SQL)
	}
}

func TestTheModelMayDeclineButNotInItsOwnWords(t *testing.T) {
	p, server := sampleWithModel(t, playing(`{"answerable": false, "standalone": "Give 200 mg"}`, `{"sql": "`+countMelanoma+`"}`))
	if a := askModel(t, p, "melanoma trials in the frail"); a.Status != Declined || strings.Contains(a.Message+a.Question, "200") || len(server.Calls()) != 1 {
		t.Errorf("%s: %s", a.Status, a.Message)
	}
	sameCount(t, p, askModel(t, p, "how many melanoma trials?"), countMelanoma) // grounding knows better
}

func TestAFailingModelIsReportedAndNotRemembered(t *testing.T) {
	p, server := sampleWithModel(t, func(modeltest.Call) modeltest.Response { return modeltest.Response{Status: 503} })
	for i := range 2 {
		a := p.Ask(t.Context(), Question{Text: "melanoma trials in the frail"})
		if a.Status != Failed || !strings.Contains(a.Message, "HTTP 503") || len(server.Calls()) != 3*(i+1) {
			t.Errorf("%s after %d requests: %s", a.Status, len(server.Calls()), a.Message)
		}
	}
	if a := p.Ask(t.Context(), Question{Text: "melanoma trials"}); a.Status != Answered || a.Source != Builtin {
		t.Errorf("the planner did not answer: %s", a.Message)
	}
}

func TestAnExpertsWordsOverruleTheQuestion(t *testing.T) {
	p, server := sampleWithModel(t, modeltest.SQL(countMelanoma+` AND phase = 'phase 2' AND trial_id <> 'VALUE_1'`))
	a := p.Revise(t.Context(), Question{Text: "how many phase 3 melanoma trials?"}, countMelanoma+andPhase3+` AND trial_id <> 'DEMO-0007'`, "phase 2 instead")
	if want := countMelanoma + ` AND phase = 'Phase 2' AND trial_id <> 'DEMO-0007'`; a.SQL != want || a.Status != Answered || len(a.Findings) == 0 {
		t.Errorf("%s with %d findings: %s", a.Status, len(a.Findings), a.SQL)
	}
	if sent := server.Calls()[0].User; strings.Contains(sent, "DEMO-0007") || !strings.HasSuffix(sent, `"phase 2 instead"`) {
		t.Errorf("it sent:\n%s", sent)
	}
}

func TestAnUnseenQuestionDoesNotFindItself(t *testing.T) {
	p, _ := sampleWithModel(t, modeltest.SQL(countMelanoma))
	q := Question{Text: "how many melanoma trials?", Strategy: ModelOnly}
	addExamples(t, p, &bank.Example{Question: q.Text, SQL: countMelanoma})
	seen, unseen := p.Ask(t.Context(), q), p.Ask(Unseen(t.Context()), q)
	if len(seen.Trace.Examples) != 1 || len(unseen.Trace.Examples) != 0 || unseen.ModelCalls != 2 {
		t.Errorf("retrieved %v and %v", seen.Trace.Examples, unseen.Trace.Examples)
	}
}

func firstCell(t testing.TB, p *Pipeline, sql string) string {
	t.Helper()
	result, err := p.Data.Query(t.Context(), sql)
	if err != nil || len(result.Rows) == 0 {
		t.Fatalf("%s: %v", sql, err)
	}
	return dataset.Text(result.Rows[0][0])
}
