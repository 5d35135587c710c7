package slack

import (
	"bytes"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	slackapi "github.com/slack-go/slack"

	"trialbot/bot"
	"trialbot/internal/testenv"
)

// pipe runs a program on input, and returns what it prints.
func pipe(t *testing.T, input []byte, program string, args ...string) string {
	t.Helper()
	var complaints bytes.Buffer
	command := exec.CommandContext(t.Context(), program, args...)
	command.Stdin, command.Stderr = bytes.NewReader(input), &complaints
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, &complaints)
	}
	return string(output)
}

func TestSlacksPythonSDKAcceptsOurBlocks(t *testing.T) {
	t.Parallel()
	python := testenv.Setting(t, "TRIALBOT_TEST_PYTHON")
	// The SDK must refuse these, or its approval of the rest means nothing.
	wrong := []any{
		[]block{slackapi.NewHeaderBlock(plain(strings.Repeat("x", 151), 200))},
		[]map[string]string{{"type": "divider", "colour": "red"}},
		slackapi.ModalViewRequest{Type: slackapi.VTModal, Title: plain(strings.Repeat("x", 25), 200), Blocks: slackapi.Blocks{BlockSet: []block{smallPrint("x")}}},
	}
	payloads := wrong
	for seed := range uint64(40) {
		g := awkward{rand.New(rand.NewPCG(seed, 3))}
		reply := g.reply()
		payloads = append(payloads, fullLayout.message(reply).blocks, plainLayout.message(reply).blocks,
			noticeModal("Title", reply), formModal(g.form(), bot.Place{}))
	}
	var input []byte
	for _, payload := range payloads {
		input = append(append(input, encode(payload)...), '\n')
	}
	verdicts := strings.Split(strings.TrimSpace(pipe(t, input, python, "testdata/validate.py")), "\n")
	if len(verdicts) != len(payloads) {
		t.Fatalf("%d verdicts on %d payloads", len(verdicts), len(payloads))
	}
	for i, verdict := range verdicts {
		if (verdict == "ok") != (i >= len(wrong)) {
			t.Errorf("payload %d: %s", i, verdict)
		}
	}
}
