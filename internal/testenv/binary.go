package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

// Binary returns the trialbot that TRIALBOT_TEST_BINARY names, or else builds one as its users do.
func Binary(t testing.TB) string {
	t.Helper()
	if path := os.Getenv("TRIALBOT_TEST_BINARY"); path != "" {
		return path
	}
	path := filepath.Join(t.TempDir(), "trialbot")
	if output, err := exec.CommandContext(t.Context(), "go", "build", "-o", path, "trialbot/cmd/trialbot").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return path
}

// ReportTimes reports the median and the 99th percentile of times, in milliseconds.
func ReportTimes(b *testing.B, name string, times []time.Duration) {
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2].Seconds()*1000, name+"-p50-ms")
	b.ReportMetric(times[len(times)*99/100].Seconds()*1000, name+"-p99-ms")
}
