package dataset

import (
	"encoding/gob"
	"os"
	"os/signal"
	"syscall"
)

// childVariable holds the data set's URI in a query process, and marks it as one.
const childVariable = "_TRIALBOT_QUERY_PROCESS"

func init() {
	if uri := os.Getenv(childVariable); uri != "" {
		serve(uri)
	}
}

// serve is the whole life of a query process. It never returns.
func serve(uri string) {
	// Ctrl-C reaches the whole process group, but the parent may still have answers to finish.
	signal.Ignore(os.Interrupt, syscall.SIGTERM)
	requests := make(chan request, 1)
	go func() {
		e := &engine{uri: uri}
		out := gob.NewEncoder(os.Stdout)
		for r := range requests {
			e.answer(r, func(part reply) {
				if out.Encode(part) != nil {
					os.Exit(0)
				}
			})
		}
	}()
	// Input ends when the parent does, however that came about, and so ends a running query too.
	for in := gob.NewDecoder(os.Stdin); ; {
		var r request
		if in.Decode(&r) != nil {
			os.Exit(0)
		}
		requests <- r
	}
}
