package main

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"trialbot/bank"
	"trialbot/internal/testenv"
)

// shell runs commands on one state folder.
type shell struct {
	t     *testing.T
	flags []string
}

func newShell(t *testing.T, flags ...string) shell {
	return shell{t, append(flags, "--state", t.TempDir())}
}

func (s shell) try(stdin string, args ...string) (string, error) {
	var out bytes.Buffer
	err := run(s.t.Context(), append(args, s.flags...), console{strings.NewReader(stdin), &out, io.Discard})
	return out.String(), err
}

// want runs a command that must succeed and print part.
func (s shell) want(part, stdin string, args ...string) string {
	s.t.Helper()
	out, err := s.try(stdin, args...)
	if err != nil || !strings.Contains(out, part) {
		s.t.Fatalf("%v gave %v, without %q:\n%s", args, err, part, out)
	}
	return out
}

func exampleFile(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

const (
	melanomaIDs     = "SELECT DISTINCT trial_id FROM trials WHERE disease = 'Melanoma'"
	melanomaExample = `{"question": "melanoma trials", "sql": "` + melanomaIDs + `"}` + "\n"
)

func TestBankImportReadsEachFormatAlike(t *testing.T) {
	book, workbook := excelize.NewFile(), filepath.Join(t.TempDir(), "examples.xlsx")
	_ = book.SetSheetRow("Sheet1", "A1", &[]string{"Question", "SQL"})
	_ = book.SetSheetRow("Sheet1", "A2", &[]string{"melanoma trials", melanomaIDs})
	if err := book.SaveAs(workbook); err != nil {
		t.Fatal(err)
	}
	s := newShell(t)
	s.want("1 checked, not approved", melanomaExample, "bank", "import", "-")
	for _, path := range []string{
		workbook,
		exampleFile(t, "a.jsonl", "\ufeff"+melanomaExample),
		exampleFile(t, "a.json", `[{"original_question": "melanoma trials", "gt_sql": "`+melanomaIDs+`"}]`),
		exampleFile(t, "a.csv", "\ufeffid;SQL query;Question\r\n1;"+melanomaIDs+"; melanoma trials \r\n"),
	} {
		s.want("Examples read: 1. 1 already in the bank.", "", "bank", "import", path)
	}
	s.want(`"source":"builtin"`, "", "ask", "--json", "melanoma trials")
	s.want("1 approved", melanomaExample, "bank", "import", "--approve", "-")
	s.want(`"source":"approved"`, "", "ask", "--json", "studies in melanoma")
}

func TestBankImportOfAFaultyFileAddsNothing(t *testing.T) {
	s := newShell(t)
	for path, cause := range map[string]string{
		exampleFile(t, "a.jsonl", melanomaExample+`{"question": `):  "line 2",
		exampleFile(t, "a.jsonl", `{"prompt": "q", "answer": "s"}`): "no example",
		exampleFile(t, "a.csv", "prompt,answer\nq,s\n"):             `head one "question"`,
		filepath.Join(t.TempDir(), "absent.jsonl"):                  "absent.jsonl",
	} {
		if _, err := s.try("", "bank", "import", path); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, not %q", err, cause)
		}
	}
	if out := s.want("", "", "bank", "export", "--all"); out != "" {
		t.Errorf("the bank holds %s", out)
	}
}

func TestBankAuditListsWhatWasSetAside(t *testing.T) {
	s := newShell(t)
	s.want("1 approved; 3 set aside", melanomaExample+`
		{"question": "breast cancer trials\u001b[2J", "sql": "`+melanomaIDs+`"}
		{"question": "tidy up", "sql": "DELETE FROM trials"}
		{"question": "melanoma trials", "sql": null}`, "bank", "import", "--approve", "-")
	if out := s.want("Examples that need attention: 3.", "", "bank", "audit"); strings.Contains(out, "\x1b") {
		t.Error("a question's control character reached the terminal")
	}
	var kinds []string
	for _, e := range audited(t, s) {
		kinds = append(kinds, e.Findings[0].Kind)
	}
	if !slices.Equal(kinds, []string{"coverage", "system", "system"}) {
		t.Errorf("the findings are of the kinds %v", kinds)
	}
}

func audited(t *testing.T, s shell) (examples []bank.Example) {
	for line := range strings.Lines(s.want("", "", "bank", "audit", "--json")) {
		var e bank.Example
		if err := json.Unmarshal([]byte(line), &e); err != nil {
			t.Fatal(err)
		}
		examples = append(examples, e)
	}
	return examples
}

func TestBankMovesToAnotherStateWithItsTermsAndVariants(t *testing.T) {
	from, to := newShell(t), newShell(t)
	from.want("2 approved", melanomaExample+`{"question": "teensy trials", "terms": [{"phrase": "teensy", "condition": "1 = 1"}],
		"sql": "SELECT DISTINCT trial_id FROM trials WHERE enrolment < 50"}`, "bank", "import", "--approve", "-")
	from.want("Variants added: 16.", "", "bank", "augment")
	from.want("Variants added: 0.", "", "bank", "augment")
	to.want("2 approved; 16 kept as variants.", from.want("", "", "bank", "export"), "bank", "import", "--approve", "-")
	to.want("enrolment < 50", "", "ask", "how many teensy melanoma trials")
}

func TestWorkerSaysWhatItLacks(t *testing.T) {
	t.Setenv("REDIS_URL", "")
	for cause, args := range map[string][]string{
		"REDIS_URL": {"worker"},
		"absent.db": {"worker", "--redis-url", testenv.Redis(t).URL, "--db", filepath.Join(t.TempDir(), "absent.db")},
	} {
		if _, err := newShell(t).try("", args...); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, not %q", err, cause)
		}
	}
}

func TestAuditOfThePapersSeedExamples(t *testing.T) {
	seeds := testenv.Shared(t, "iotox/seed_questions.json")
	var mismatches []int
	if text, err := os.ReadFile(testenv.Shared(t, "iotox/seed_mismatches.json")); err != nil || json.Unmarshal(text, &mismatches) != nil {
		t.Fatal("cannot read the list of mismatches: ", err)
	}
	examples, err := readExamples(console{}, seeds)
	if err != nil {
		t.Fatal(err)
	}
	s := newShell(t, "--db", testenv.Shared(t, "iotox/iotox.db"), "--notes", filepath.Join(testenv.Root(t), "examples", "iotox.yaml"))
	s.want("set aside", "", "bank", "import", seeds)
	caught, accused := 0, 0
	for _, e := range audited(t, s) {
		i := slices.IndexFunc(examples, func(seed *bank.Example) bool {
			return strings.TrimSpace(seed.Question) == e.Question && strings.TrimSpace(seed.SQL) == e.SQL
		})
		if slices.Contains(mismatches, i) {
			caught++
		} else if slices.ContainsFunc(e.Findings, func(f bank.Finding) bool { return f.Kind == "coverage" }) {
			accused++
		}
	}
	t.Logf("caught %d of %d mismatches; called %d of the other %d a coverage error", caught, len(mismatches), accused, len(examples)-len(mismatches))
	if caught < 74 || accused > 8 {
		t.Fail()
	}
}
