package testenv

import (
	"bytes"
	"os/exec"
	"testing"
)

// Pipe runs a program on input, and returns what it prints.
func Pipe(t testing.TB, input []byte, program string, args ...string) string {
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
