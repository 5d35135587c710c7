package teams

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"trialbot/bot"
	"trialbot/bot/bottest"
	"trialbot/bot/teams/teamstest"
	"trialbot/internal/testenv"
)

func TestAnyReplyOrFormFitsAndStaysText(t *testing.T) {
	t.Parallel()
	trimmed := 0
	for seed := range uint64(60) {
		g := bottest.NewAwkward(seed, 1)
		reply, form := g.Reply(), g.Form()
		m, err := teamstest.Read(encode(replyCard(reply, noticeID, strings.Repeat("o", 150)).message(fullSize)))
		if err != nil || len(m.Actions) < len(reply.Buttons) {
			t.Fatalf("seed %d: %d buttons of %d; %v", seed, len(m.Actions), len(reply.Buttons), err)
		}
		if slices.ContainsFunc(m.Links, func(link string) bool { return !strings.HasPrefix(link, bottest.Registry) }) {
			t.Fatalf("seed %d: the links are %q", seed, m.Links)
		}
		if strings.Contains(m.Text, "No room here") {
			trimmed++
		}
		if m, err = teamstest.Read(encode(formCard(form).message(fullSize))); err != nil || len(m.Inputs) != len(form.Fields) {
			t.Fatalf("seed %d: %d fields of %d; %v", seed, len(m.Inputs), len(form.Fields), err)
		}
	}
	if trimmed == 0 {
		t.Error("no reply was large enough to be trimmed")
	}
}

func TestMarkupIsShownAsTyped(t *testing.T) {
	const typed = "**a** [b](https://example.org) <at>All</at> {{{DATE(2020-01-01T00:00:00Z)}}"
	m, err := teamstest.Read(encode(replyCard(bot.Reply{Headline: typed}, answerID, "").message(fullSize)))
	if err != nil || m.Text != typed+"\n" {
		t.Errorf("got %q, %v", m.Text, err)
	}
	if label := "start_date < 2020: n > 5"; inert(label) != label {
		t.Errorf("a harmless label became %q", inert(label))
	}
}

// TestMicrosoftsPackagesAcceptOurCardsAndManifest also sends what they must refuse, or their approval would mean nothing.
func TestMicrosoftsPackagesAcceptOurCardsAndManifest(t *testing.T) {
	t.Parallel()
	tools := testenv.Setting(t, "TRIALBOT_TEST_TEAMS_TOOLS")
	template, err := os.ReadFile(filepath.Join(testenv.Root(t), "deploy", "teams", "manifest.json"))
	if err != nil {
		t.Fatal(err)
	}
	manifest := strings.NewReplacer("TEAMS_APP_ID", teamstest.AppID, "\n", "").Replace(string(template)) + "\n"
	wrong := []string{
		string(encode(adaptiveCard(answerID, []object{{"type": "Paragraph"}}))),
		string(encode(adaptiveCard(answerID, paragraph("x", object{"color": "Mauve"})))),
		string(encode(adaptiveCard(answerID, []object{{"type": "Input.Text"}}))),
		strings.Replace(manifest, `"personal"`, `"private"`, 1),
	}
	inputs := append(slices.Clone(wrong), manifest, string(encode(replyCard(bot.Reply{Image: &bot.Image{PNG: []byte("png"), Alt: "A chart"}}, answerID, "").draw(fullSize))))
	for seed := range uint64(25) {
		g := bottest.NewAwkward(seed, 2)
		inputs = append(inputs, string(encode(replyCard(g.Reply(), answerID, "").draw(fullSize))), string(encode(formCard(g.Form()).draw(fullSize))))
	}
	output := testenv.Pipe(t, []byte(strings.Join(inputs, "")), testenv.Program(t, "node"), "testdata/validate.mjs", tools)
	verdicts := strings.Split(strings.TrimSpace(output), "\n")
	if len(verdicts) != len(inputs) {
		t.Fatalf("%d verdicts on %d inputs", len(verdicts), len(inputs))
	}
	for i, verdict := range verdicts {
		if (verdict == "[]") != (i >= len(wrong)) {
			t.Errorf("input %d: %.500s", i, verdict)
		}
	}
}
