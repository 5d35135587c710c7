package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"trialbot/bank"
	"trialbot/internal/importer"
)

// maxExampleFile is the size of the largest file of examples, which is read whole before any is stored.
const maxExampleFile = 512 << 20

var errLargeExampleFile = errors.New("the file is larger than 512 MiB; split it")

// readExamples reads a whole file of examples, so that a fault anywhere in it imports nothing.
func readExamples(con console, name string) (examples []*bank.Example, err error) {
	if file, err := os.Stat(name); err == nil && file.Size() > maxExampleFile {
		return nil, errLargeExampleFile
	}
	if slices.Contains([]string{"", ".json", ".jsonl", ".ndjson"}, strings.ToLower(filepath.Ext(name))) {
		examples, err = readExampleJSON(con, name)
	} else {
		examples, err = readExampleTable(name)
	}
	if err == nil && !slices.ContainsFunc(examples, func(e *bank.Example) bool { return e.Question != "" && e.SQL != "" }) {
		return nil, errors.New(`the file holds no example; each needs a "question" and its "sql"`)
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
		return nil, errLargeExampleFile
	}
	examples, err := bank.ParseJSON(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return examples, nil
}

func readExampleTable(name string) (examples []*bank.Example, err error) {
	var question, sql, state, size int
	err = importer.ReadTable(name, func(names []string) error {
		column := func(headers ...string) int {
			for _, header := range headers {
				if i := slices.IndexFunc(names, func(n string) bool { return strings.EqualFold(strings.ReplaceAll(n, "_", " "), header) }); i >= 0 {
					return i
				}
			}
			return -1
		}
		question, sql, state = column("question", "original question"), column("sql", "gt sql", "sql query", "query"), column("state")
		if question < 0 || sql < 0 {
			return fmt.Errorf(`its columns are %.40q; head one "question" and one "sql"`, names[:min(len(names), 8)])
		}
		return nil
	}, func(_ int, cells []string) error {
		e := &bank.Example{Question: strings.Clone(cells[question]), SQL: strings.Clone(cells[sql])}
		if state >= 0 {
			e.State = bank.State(strings.ToLower(strings.TrimSpace(cells[state])))
		}
		if size += len(e.Question) + len(e.SQL); size > maxExampleFile { // a workbook is compressed
			return errLargeExampleFile
		}
		examples = append(examples, e)
		return nil
	})
	return examples, err
}
