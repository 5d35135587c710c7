package bot_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"trialbot/bot"
	"trialbot/bot/bottest"
)

func TestAHiddenColumnShowsNowhere(t *testing.T) {
	const secret = "Quillfeather"
	r := newRig(t)
	bottest.SQL(t, r.config.Data, "UPDATE trials SET sponsor = '"+secret+" ' || (rowid % 3)")
	text, err := os.ReadFile(r.config.Notes)
	must(t, err)
	must(t, os.WriteFile(r.config.Notes, bytes.Replace(text, []byte("{label: Sponsor}"), []byte("{hidden: true}"), 1), 0o600))
	r.run()

	questions := []string{"list the melanoma trials", "DEMO-0001", "how many trials by sponsor?", "Quillfeathr trials", "list trials with all columns"}
	for i, question := range questions {
		r.say(question, question)
		r.settled(i + 1)
	}
	list := r.await(0, r.melanoma())
	r.press(bottest.Clinician, list, "CSV")
	shown := []string{bottest.FormOf(r.press(bottest.Clinician, list, "Details").Form).Text}
	edit := r.press(bottest.Expert, list, "Edit").Form
	for _, sql := range []string{"SELECT * FROM trials", "SELECT trial_id FROM trials WHERE phase = 'Quillfeathr 1'"} {
		shown = append(shown, bottest.FormOf(r.submit(bottest.Expert, edit, map[string][]string{"sql": {sql}}).Form).Text)
	}
	for _, command := range []string{"help", "schema", "schema sponsor", "schema trials.sponsor", "bank", "review", "status"} {
		shown = append(shown, bottest.Text(*r.Command(t.Context(), bot.Command{Place: place(""), User: bottest.Admin, Text: command}).Notice))
	}
	if !bottest.Await(func() bool {
		r.chat.mu.Lock()
		defer r.chat.mu.Unlock()
		shown = append(shown, r.chat.files...)
		return len(r.chat.files) > 0
	}) {
		t.Fatal("the export never came")
	}
	for _, p := range r.chat.all() {
		shown = append(shown, bottest.Text(p.Reply))
	}
	// The state's scratch folder is left out: it holds a copy of the data set itself.
	for _, pattern := range []string{"*.db*", "profiles/*"} {
		files, _ := filepath.Glob(filepath.Join(r.config.State.Dir, pattern))
		if len(files) == 0 {
			t.Errorf("the state has no %s", pattern)
		}
		for _, file := range files {
			content, err := os.ReadFile(file)
			must(t, err)
			shown = append(shown, string(content))
		}
	}
	for _, text := range shown {
		if strings.Contains(strings.ToLower(text), strings.ToLower(secret)) {
			t.Errorf("a hidden cell is in %.500q", text)
		}
	}
}
