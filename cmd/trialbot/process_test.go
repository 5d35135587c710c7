package main

import (
	"bufio"
	"os"
	"os/exec"
	"strings"
	"testing"
)

const asProgram = "TRIALBOT_TEST_AS_PROGRAM"

// The test binary stands in for trialbot, so that a test can kill a real process.
func init() {
	if os.Getenv(asProgram) != "" {
		main()
		os.Exit(0)
	}
}

// startProgram runs trialbot until the test ends, and returns the first line of its output, standard
// or error, that holds ready.
func startProgram(t testing.TB, ready string, args ...string) (cmd *exec.Cmd, line string) {
	t.Helper()
	cmd = exec.Command(os.Args[0], args...)
	cmd.Env = append(os.Environ(), asProgram+"=1")
	output, err := cmd.StdoutPipe()
	if cmd.Stderr = cmd.Stdout; err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	var said []string
	for lines := bufio.NewScanner(output); lines.Scan(); said = append(said, lines.Text()) {
		if line = lines.Text(); strings.Contains(line, ready) {
			go func() {
				for lines.Scan() {
				}
			}()
			return cmd, line
		}
	}
	t.Fatalf("trialbot ended after saying:\n%s", strings.Join(said, "\n"))
	return nil, ""
}
