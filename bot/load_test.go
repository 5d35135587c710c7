package bot_test

import (
	"fmt"
	"runtime"
	"strconv"
	"sync"
	"testing"
	"time"

	"trialbot/bot"
	"trialbot/internal/testenv"
)

// BenchmarkLoad sends 100 questions a second over many channels, and times each from its arrival to
// its acknowledgement and to its reply, on a platform that costs nothing. A minute is -benchtime 6000x.
func BenchmarkLoad(b *testing.B) {
	questions := []string{
		countMelanoma, "list the phase 3 NSCLC trials", "which recruiting trials tested nivolumab?",
		"breast cancer trials with more than 300 patients", "how many trials were reported since 2020?",
	}
	r := newRig(b)
	r.config.Pace = bot.Pace{}
	r.run()
	acknowledged, sent := make([]time.Duration, b.N), make([]time.Time, b.N)
	var senders sync.WaitGroup
	b.ResetTimer()
	start := time.Now()
	for i := range b.N {
		sent[i] = start.Add(time.Duration(i) * 10 * time.Millisecond)
		time.Sleep(time.Until(sent[i]))
		senders.Go(func() {
			m := message(strconv.Itoa(i), questions[i%len(questions)])
			m.Place.Channel, m.User = fmt.Sprint("C", i%200), fmt.Sprint("U", i%500)
			if err := r.Receive(b.Context(), m); err != nil {
				b.Error(err)
			}
			acknowledged[i] = time.Since(sent[i])
		})
	}
	senders.Wait()
	r.settled(b.N)
	var replied []time.Duration
	for _, p := range r.chat.all() {
		i, _ := strconv.Atoi(p.Place.Thread)
		if replied = append(replied, p.at.Sub(sent[i])); len(p.Buttons) < 7 {
			b.Fatalf("no answer: %s", p.Headline)
		}
	}
	testenv.ReportTimes(b, "ack", acknowledged)
	testenv.ReportTimes(b, "reply", replied)
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.Sys)/1e6, "go-MB")
}
