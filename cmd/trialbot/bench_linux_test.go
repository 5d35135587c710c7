package main

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"trialbot/internal/testenv"
)

// These benchmarks time the built program from outside. scripts/bench runs them.

// timed runs a program to its end, and returns its output, its time and its largest process's peak in MB.
func timed(b *testing.B, program string, args ...string) (out string, took time.Duration, mb float64) {
	b.Helper()
	cmd, start := exec.Command(program, args...), time.Now()
	output, err := cmd.CombinedOutput()
	if took = time.Since(start); err != nil {
		b.Fatalf("%v: %s", err, output)
	}
	return string(output), took, float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) * 1024 / 1e6
}

// piped starts a program, which is stopped when b ends.
func piped(b *testing.B, program string, args ...string) (io.Writer, *bufio.Reader) {
	b.Helper()
	cmd := exec.Command(program, args...)
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _, _, _ = in.Close(), cmd.Process.Signal(syscall.SIGTERM), cmd.Wait() })
	return in, bufio.NewReader(out)
}

// demoAt starts the demo, and returns its address once it serves.
func demoAt(b *testing.B, trialbot string, flags ...string) (url string) {
	b.Helper()
	_, out := piped(b, trialbot, append([]string{"demo", "--listen", "127.0.0.1:0", "--encoder", "none"}, flags...)...)
	if _, err := fmt.Fscanf(out, "The demo is at %s", &url); err != nil {
		b.Fatal(err)
	}
	return url
}

func onIOTOX(b *testing.B, state string) []string {
	return []string{"--db", testenv.Shared(b, "iotox/iotox.db"), "--notes", filepath.Join(testenv.Root(b), "examples", "iotox.yaml"), "--state", state}
}

// BenchmarkAskProcess times `trialbot ask` on a new state folder, then again on the same one.
func BenchmarkAskProcess(b *testing.B) {
	trialbot := testenv.Binary(b)
	times := map[string][]time.Duration{}
	for b.Loop() {
		args := append([]string{"ask", "how many phase 3 melanoma trials tested nivolumab?"}, onIOTOX(b, b.TempDir())...)
		for _, run := range []string{"first", "again"} {
			out, took, _ := timed(b, trialbot, args...)
			if times[run] = append(times[run], took); !strings.Contains(out, "SELECT") {
				b.Fatal(out)
			}
		}
	}
	for run, took := range times {
		testenv.ReportTimes(b, run, took)
	}
}

// BenchmarkCheckBatch reports the times that `check --batch` gives for the recorded answers of two data sets.
func BenchmarkCheckBatch(b *testing.B) {
	trialbot := testenv.Binary(b)
	for name, flags := range map[string][]string{
		"iotox":  onIOTOX(b, b.TempDir()),
		"ehrsql": {"--db", testenv.Shared(b, "ehrsql/database.sqlite"), "--state", b.TempDir()},
	} {
		text, err := os.ReadFile(testenv.Shared(b, name+"/predictions.jsonl"))
		var batch bytes.Buffer
		for line := range bytes.Lines(text) {
			var c struct{ Question, Predicted string }
			err = errors.Join(err, json.Unmarshal(line, &c), json.NewEncoder(&batch).Encode(map[string]string{"question": c.Question, "sql": c.Predicted}))
		}
		file := filepath.Join(b.TempDir(), "batch.jsonl")
		if err := errors.Join(err, os.WriteFile(file, batch.Bytes(), 0o600)); err != nil {
			b.Fatal(err)
		}
		out, _, _ := timed(b, trialbot, append([]string{"check", "--batch", file}, flags...)...)
		var times []time.Duration
		for line := range strings.Lines(out) {
			var report struct{ MS float64 }
			if err := json.Unmarshal([]byte(line), &report); err != nil {
				b.Fatal(err)
			}
			times = append(times, time.Duration(report.MS*float64(time.Millisecond)))
		}
		testenv.ReportTimes(b, name, times)
	}
}

// BenchmarkWebPage times a question from the page's request to the arrival of its answer, without a browser.
func BenchmarkWebPage(b *testing.B) {
	url := demoAt(b, testenv.Binary(b), onIOTOX(b, b.TempDir())...)
	call := func(method, path, payload string) []byte {
		request, err := http.NewRequest(method, url+path, strings.NewReader(payload))
		if err != nil {
			b.Fatal(err)
		}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			b.Fatal(err)
		}
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		if err != nil || response.StatusCode != http.StatusOK {
			b.Fatal(response.Status, err)
		}
		return body
	}
	var times []time.Duration
	var news struct {
		Run    string
		Latest int
	}
	for b.Loop() {
		start, n := time.Now(), len(times)
		call(http.MethodPost, "api/say", fmt.Sprintf(
			`{"user": "demo-clinician", "channel": "demo-clinician", "id": "%d", "thread": "%[1]d", "text": "list the melanoma trials since %d"}`, n, 2012+n%8))
		for body := []byte{}; !bytes.Contains(body, []byte(`"details:`)); {
			body = call(http.MethodGet, fmt.Sprintf("api/news?user=demo-clinician&run=%s&after=%d", news.Run, news.Latest), "")
			if err := json.Unmarshal(body, &news); err != nil || time.Since(start) > 20*time.Second {
				b.Fatal("no answer:", err)
			}
		}
		times = append(times, time.Since(start))
	}
	testenv.ReportTimes(b, "reply", times)
}

var largeQuestions = [][2]string{
	{"status", "how many recruiting trials are there"},
	{"drug", "how many trials of rituximab"},
	{"drug-list", "list trials of glofitamab"},
	{"long-list", "list recruiting trials"},
	{"drug-class", "list trials of checkpoint inhibitors"},
	{"disease", "how many trials in mantle cell lymphoma"},
	{"three-conditions", "list completed hodgkin lymphoma trials with nivolumab"},
	{"sponsor", "how many trials sponsored by Pfizer"},
	{"title", "trials whose title mentions pilot"},
	{"id", "show NCT10012345"},
	{"breakdown", "trials by status"},
	{"ranking", "top 5 sponsors by number of trials"},
	{"typos", "how many trials of zanubrutinibb in folicular lymphoma"},
	{"none", "terminated trials of keytruda in burkitt lymphoma sponsored by Pfizer"},
}

// BenchmarkLarge imports, profiles, reopens and questions a large registry, beside the sqlite3 shell.
// Run it with -benchtime 1x.
func BenchmarkLarge(b *testing.B) {
	trialbot, shell := testenv.Binary(b), testenv.Program(b, "sqlite3")
	for _, rows := range []int{50_000, 500_000} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			dir := b.TempDir()
			file, db := largeRegistry(b, dir, rows), filepath.Join(dir, "trials.db")
			flags := []string{"--db", db, "--state", filepath.Join(dir, "state")}
			step := func(name, program string, args ...string) {
				_, took, mb := timed(b, program, args...)
				b.Run(name, func(b *testing.B) {
					b.ReportMetric(took.Seconds(), "s")
					b.ReportMetric(mb, "MB")
				})
			}
			step("shell-import", shell, filepath.Join(dir, "shell.db"), fmt.Sprintf(".import --csv %q trials", file))
			step("import", trialbot, "import", file, "--db", db)
			step("first-profile", trialbot, append([]string{"ask", "how many trials are there"}, flags...)...)
			step("restart", trialbot, append([]string{"ask", "how many trials are there"}, flags...)...)
			for _, name := range []string{"server-start", "server-restart"} { // the first copies the data set
				b.Run(name, func(b *testing.B) {
					start := time.Now()
					demoAt(b, trialbot, flags...)
					b.ReportMetric(time.Since(start).Seconds(), "s")
				})
			}
			in, out := piped(b, trialbot, append([]string{"ask", "--batch", "-"}, flags...)...)
			for _, q := range largeQuestions {
				b.Run(q[0], func(b *testing.B) { besideShell(b, in, out, q[1], shell, "-readonly", db) })
			}
		})
	}
}

// besideShell reports the medians of three runs, and fails unless the shell gives the same rows.
func besideShell(b *testing.B, in io.Writer, out *bufio.Reader, question, shell string, args ...string) {
	var ours, theirs []float64
	for range 3 {
		start := time.Now()
		_, err := fmt.Fprintf(in, "{\"id\": 1, \"question\": %q}\n", question)
		line, readErr := out.ReadBytes('\n')
		ours = append(ours, time.Since(start).Seconds()*1000)
		var a struct {
			Status, SQL string
			Rows        [][]any
		}
		answer := json.NewDecoder(bytes.NewReader(line))
		answer.UseNumber()
		if err := errors.Join(err, readErr, answer.Decode(&a)); err != nil || a.Status != "answered" {
			b.Fatalf("%v: %.300s", err, line)
		}
		want, took, _ := timed(b, shell, append(args, "-nullvalue", "<nil>", "-separator", " ", a.SQL)...)
		theirs = append(theirs, took.Seconds()*1000)
		var got strings.Builder
		for _, row := range a.Rows {
			fmt.Fprintln(&got, row...)
		}
		if !strings.HasPrefix(want, got.String()) || len(a.Rows) != min(strings.Count(want, "\n"), 10_000) {
			b.Fatal("the shell gives other rows for", a.SQL)
		}
	}
	slices.Sort(ours)
	slices.Sort(theirs)
	b.ReportMetric(ours[1], "ms")
	b.ReportMetric(theirs[1], "shell-ms")
	b.ReportMetric(1.5*theirs[1]+50, "target-ms")
}

// largeRegistry repeats the rows of a registry's download, with distinct ids and titles.
func largeRegistry(b *testing.B, dir string, rows int) string {
	text, err := os.ReadFile(testenv.Shared(b, "registry/lymphoma.csv"))
	records, parseErr := csv.NewReader(bytes.NewReader(text)).ReadAll()
	file, createErr := os.Create(filepath.Join(dir, "trials.csv"))
	if err := errors.Join(err, parseErr, createErr); err != nil {
		b.Fatal(err)
	}
	w := csv.NewWriter(file)
	_ = w.Write(records[0]) // w.Error has any failure
	for i := range rows {
		row := slices.Clone(records[1+i%(len(records)-1)])
		id := fmt.Sprint("NCT", 10_000_000+i)
		row[0], row[1], row[2] = id, fmt.Sprintf("%s (cohort %d)", row[1], i), strings.Replace(row[2], row[0], id, 1)
		_ = w.Write(row)
	}
	w.Flush()
	if err := errors.Join(w.Error(), file.Close()); err != nil {
		b.Fatal(err)
	}
	return file.Name()
}
