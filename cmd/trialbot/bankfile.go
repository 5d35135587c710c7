package main

import (
	"errors"
	"io"
	"slices"

	"trialbot/bank"
)

// maxExampleFile is the size of the largest file of examples, which is read whole before any is stored.
const maxExampleFile = 512 << 20

// readExamples reads a whole file of examples, so that a fault anywhere in it imports nothing.
func readExamples(con console, name string) ([]*bank.Example, error) {
	examples, err := readExampleJSON(con, name)
	if err == nil && !slices.ContainsFunc(examples, func(e *bank.Example) bool { return e.Question != "" && e.SQL != "" }) {
		return nil, errors.New(`it holds no example; each needs a "question" and its "sql"`)
	}
	return examples, err
}

func readExampleJSON(con console, name string) ([]*bank.Example, error) {
	file, err := con.input(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(decodedText(file), maxExampleFile+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxExampleFile {
		return nil, errors.New("it is larger than 512 MiB; split it")
	}
	return bank.ParseJSON(text)
}
