package dataset_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"trialbot/internal/dataset"
	"trialbot/internal/dataset/datasettest"
)

// stuck sends one large row and then never ends, holding its lock on the file.
const stuck = endless + "SELECT zeroblob(100000) FROM n CROSS JOIN visits WHERE i = 1 AND id = 1"

// unlocked fails unless every reader of the file goes away.
func unlocked(t *testing.T, path string) {
	t.Helper()
	writer(t, path, "PRAGMA busy_timeout = 30000; BEGIN EXCLUSIVE; ROLLBACK")
}

func TestARunawayIsStopped(t *testing.T) {
	path := datasettest.File(t, visits)
	db := datasettest.Open(t, path, dataset.Options{Timeout: 200 * time.Millisecond})
	// SQLite cannot interrupt one call of a function, and this one takes hours.
	slowCall := "SELECT ltrim(printf('%.*c', 999999, 'a'), printf('%.*c', 999998, 'b') || 'a') FROM visits"
	expect(t, db, "stop", stuck, slowCall)
	unlocked(t, path)
	if _, err := db.Prepare(t.Context(), "SELECT nothing_there"); dataset.KindOf(err) == dataset.Unavailable {
		t.Errorf("the pool did not recover: %v", err)
	}
}

func TestOneCallerCannotStallAnother(t *testing.T) {
	db := datasettest.Open(t, datasettest.File(t, visits), dataset.Options{Timeout: 20 * time.Second})
	ctx, stop := context.WithCancel(dataset.WithCaller(t.Context(), "hog"))
	running := make(chan struct{}, 60)
	var hog sync.WaitGroup
	for range 30 {
		hog.Go(func() {
			_, err := db.Stream(ctx, stuck, noHeader, func([]any) error { running <- struct{}{}; return nil })
			if !errors.Is(err, context.Canceled) {
				t.Errorf("got %v", err)
				running <- struct{}{}
			}
		})
	}
	for range 3 {
		<-running
	}
	_, err := db.Query(dataset.WithCaller(t.Context(), "other"), "SELECT count(*) FROM visits")
	if err != nil || len(running) > 0 {
		t.Errorf("%d more of the slow queries ran; error %v", len(running), err)
	}
	stop()
	hog.Wait()
}

func TestConcurrentQueriesGetTheirOwnRows(t *testing.T) {
	db := datasettest.Open(t, datasettest.File(t, ""), dataset.Options{})
	var all sync.WaitGroup
	for i := range 200 {
		all.Go(func() {
			if r, err := db.Query(t.Context(), fmt.Sprint("SELECT ", i)); err != nil || r.Rows[0][0] != int64(i) {
				t.Errorf("query %d got %v, %v", i, r, err)
			}
		})
	}
	all.Wait()
	must(t, 0, db.Close())
	if _, err := db.Query(t.Context(), "SELECT 1"); dataset.KindOf(err) != dataset.Unavailable || errors.Is(err, dataset.ErrChanged) {
		t.Errorf("after Close: %v", err)
	}
}

func TestQueriesDieWithTheirParent(t *testing.T) {
	if path := os.Getenv("DOOMED_PARENT_OF"); path != "" {
		db := datasettest.Open(t, path, dataset.Options{Timeout: 20 * time.Second})
		_, err := db.Stream(t.Context(), stuck, noHeader, func([]any) error { _, err := fmt.Println("running"); return err })
		t.Fatal(err)
	}
	path := datasettest.File(t, visits)
	parent := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	parent.Env = append(os.Environ(), "DOOMED_PARENT_OF="+path)
	out, err := parent.StdoutPipe()
	must(t, 0, errors.Join(err, parent.Start()))
	if line, _ := bufio.NewReader(out).ReadString('\n'); line != "running\n" {
		t.Fatalf("the parent said %q", line)
	}
	must(t, 0, parent.Process.Kill())
	_ = parent.Wait()
	unlocked(t, path)
}

func TestQueryProcessesGetNoSecrets(t *testing.T) {
	lists, _ := filepath.Glob("/proc/self/task/*/children")
	if runtime.GOOS != "linux" || len(lists) == 0 {
		t.Skip("this system does not list a process's children")
	}
	t.Setenv("SLACK_BOT_TOKEN", "made-up")
	datasettest.Open(t, datasettest.File(t, ""), dataset.Options{})
	lists, _ = filepath.Glob("/proc/self/task/*/children")
	found := false
	for _, list := range lists {
		ids, _ := os.ReadFile(list)
		for _, id := range strings.Fields(string(ids)) {
			environment, _ := os.ReadFile("/proc/" + id + "/environ")
			found = found || strings.Contains(string(environment), "QUERY_PROCESS")
			if strings.Contains(string(environment), "made-up") {
				t.Error("a child has the token")
			}
		}
	}
	if !found {
		t.Error("no query process was found")
	}
}
