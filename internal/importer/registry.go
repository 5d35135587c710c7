package importer

import (
	"bufio"
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
)

//go:embed registry.txt
var registryText string

func registryColumns() (names []string, recipes [][]string) {
	for line := range strings.Lines(registryText) {
		if name, recipe, ok := strings.Cut(line, " = "); ok && line[0] != '#' && line[0] != '@' {
			names, recipes = append(names, name), append(recipes, strings.Fields(recipe))
		}
	}
	return names, recipes
}

// registryTerms holds the lines of registry.txt that start with @.
var registryTerms = sync.OnceValue(func() map[string]string {
	terms := map[string]string{}
	for line := range strings.Lines(registryText) {
		if name, text, ok := strings.Cut(line, " = "); ok && line[0] == '@' {
			terms[name[1:]] = strings.TrimSpace(text)
		}
	}
	return terms
})

// isRegistry reports whether header is that of a ClinicalTrials.gov download.
func isRegistry(header []string) bool {
	names, _ := registryColumns()
	return header[0] == names[0] && !slices.ContainsFunc(header, func(h string) bool { return !slices.Contains(names, h) })
}

// openRegistry reads ClinicalTrials.gov's JSON as the rows of its CSV. A row's line is its study's number.
func openRegistry(path string) *source {
	s := &source{path: path, registry: true}
	s.records = func(yield func(int, []string) error) error {
		names, recipes := registryColumns()
		if err := yield(0, names); err != nil {
			return err
		}
		n := 0
		return withText(path, func(r io.Reader) error {
			d := json.NewDecoder(bufio.NewReader(r))
			d.UseNumber()
			err := s.readStudies(d, func(study map[string]any) error {
				n++
				cells := make([]string, len(names))
				for i, recipe := range recipes {
					cells[i] = registryCell(study, recipe)
				}
				if cells[0] == "" {
					return fmt.Errorf("study %d has no %s.%s; only ClinicalTrials.gov's JSON can be read, so save other data as CSV", n, registryTerms()["root"], recipes[0][0])
				}
				return yield(n, cells)
			})
			var syntax *json.SyntaxError
			var shape *json.UnmarshalTypeError
			if errors.As(err, &syntax) || errors.As(err, &shape) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
				return fmt.Errorf("the JSON is broken or cut short after study %d, near line %d (%w); download it again", n, lineAt(path, d.InputOffset()), err)
			}
			return err
		})
	}
	return s
}

func lineAt(path string, offset int64) int {
	line := 1
	_ = withText(path, func(r io.Reader) error { // only for a message
		for text := bufio.NewReader(io.LimitReader(r, offset)); ; {
			if _, err := text.ReadSlice('\n'); err == nil {
				line++
			} else if !errors.Is(err, bufio.ErrBufferFull) {
				return err
			}
		}
	})
	return line
}

// readStudies reads any run of: a list of studies (the website), a page of them (the API), one study.
func (s *source) readStudies(d *json.Decoder, each func(map[string]any) error) error {
	for {
		token, err := d.Token()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
		case token == json.Delim('['):
			err = readList(d, each)
		case token == json.Delim('{'):
			err = s.readObject(d, each)
		default:
			err = errors.New("this is not ClinicalTrials.gov's JSON; save other data as CSV")
		}
		if err != nil {
			return err
		}
	}
}

func readList(d *json.Decoder, each func(map[string]any) error) error {
	for d.More() {
		var study map[string]any
		if err := d.Decode(&study); err != nil {
			return err
		}
		if err := each(study); err != nil {
			return err
		}
	}
	_, err := d.Token()
	return err
}

func (s *source) readObject(d *json.Decoder, each func(map[string]any) error) error {
	fields, page := map[string]any{}, false
	for d.More() {
		key, err := d.Token()
		if err != nil {
			return err
		}
		var value any
		if key != registryTerms()["list"] {
			err = d.Decode(&value)
		} else if value, err = d.Token(); value == json.Delim('[') {
			page, err = true, readList(d, each)
		}
		if err != nil {
			return err
		}
		fields[fmt.Sprint(key)] = value
	}
	if _, err := d.Token(); err != nil {
		return err
	}
	if s.warn = nil; fields[registryTerms()["more"]] != nil {
		s.warn = []string{s.path + " is one page of a longer search; import all its pages together, or counts will be too low"}
	}
	if page {
		return nil
	}
	return each(fields)
}

// registryCell writes a study's cell as the website's CSV does.
func registryCell(study map[string]any, recipe []string) string {
	terms := registryTerms()
	in := func(path string) []any {
		if rest, ok := strings.CutPrefix(path, "/"); ok {
			return find(study, rest)
		}
		return find(study[terms["root"]], path)
	}
	var items []string
	switch form := recipe[0]; form {
	case "url":
		return terms[form] + join(in(recipe[1]), "")
	case "commas":
		return join(in(recipe[1]), ", ")
	case "design":
		if info := in(recipe[1]); len(info) > 0 {
			return fillIn(cmp.Or(terms[form+" "+join(in(recipe[2]), "")], terms[form]), info)
		}
	case "documents":
		id := join(in(recipe[2]), "")
		for _, d := range in(recipe[1]) {
			fields := map[string]any{"folder": id[max(len(id)-2, 0):] + "/" + id}
			document, _ := d.(map[string]any)
			maps.Copy(fields, document)
			items = append(items, fillIn(terms[form], fields))
		}
	case "typed", "fields":
		joint := ", "
		if form == "typed" {
			joint = ": "
		}
		for _, item := range in(recipe[1]) {
			var parts []any
			for _, field := range recipe[2:] {
				parts = append(parts, find(item, field)...)
			}
			items = append(items, join(parts, joint))
		}
	default:
		var values []any
		for _, path := range recipe {
			values = append(values, in(path)...)
		}
		return join(values, "|")
	}
	return strings.Join(items, "|")
}

// fillIn puts values in place of a template's {path}s. A part in [] is left out if its path has none.
func fillIn(template string, value any) string {
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(template, "{")
		if !found {
			return out.String() + before
		}
		path, rest, _ := strings.Cut(rest, "}")
		text := join(find(value, path), ", ")
		before, opening, optional := strings.Cut(before, "[")
		if optional {
			var closing string
			if closing, rest, _ = strings.Cut(rest, "]"); text != "" {
				text = opening + text + closing
			}
		}
		out.WriteString(before + text)
		template = rest
	}
}

// find returns the values at a dotted path, going through every item of the lists on the way.
func find(value any, path string) (found []any) {
	if list, ok := value.([]any); ok {
		for _, item := range list {
			found = append(found, find(item, path)...)
		}
		return found
	}
	if object, ok := value.(map[string]any); ok && path != "" {
		key, rest, _ := strings.Cut(path, ".")
		return find(object[key], rest)
	}
	if value == nil || path != "" {
		return nil
	}
	return []any{value}
}

func join(values []any, joint string) string {
	texts := make([]string, len(values))
	for i, value := range values {
		switch value {
		case true:
			texts[i] = "YES"
		case false:
			texts[i] = "NO"
		default:
			texts[i] = fmt.Sprint(value)
		}
	}
	return strings.Join(texts, joint)
}
