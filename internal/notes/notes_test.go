package notes_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"trialbot/internal/notes"
	"trialbot/internal/testenv"
)

const hiding = "tables:\n  t:\n    columns:\n      secret: {hidden: true}\n"

func TestFilesAsEditorsSaveThem(t *testing.T) {
	for name, text := range map[string]string{
		"plain": hiding, "byte-order mark": "\ufeff" + hiding, "CRLF": strings.ReplaceAll(hiding, "\n", "\r\n"), "document start": "---\n" + hiding,
	} {
		if n, err := notes.Parse([]byte(text)); err != nil || !n.Tables["t"].Columns["secret"].Hidden {
			t.Errorf("%s: %+v, %v", name, n, err)
		}
	}
}

func TestMistakesAreNamedOnOneLine(t *testing.T) {
	for text, want := range map[string]string{
		strings.Replace(hiding, "hidden", "hiden", 1):             "line 4: field hiden",
		strings.Replace(hiding, "hidden: true", "role: drugz", 1): `unknown role "drugz"`,
		"about: x\n---\n" + hiding:                                "more than one",
		hiding + "      secret: {label: S}\n":                     "already defined",
	} {
		if _, err := notes.Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	example, err := os.ReadFile(filepath.Join(testenv.Root(f), "examples", "iotox.yaml"))
	if err != nil {
		f.Fatal(err)
	}
	if _, err := notes.Parse(example); err != nil {
		f.Fatal(err)
	}
	f.Add(example)
	f.Add([]byte(hiding))
	f.Fuzz(func(t *testing.T, text []byte) {
		if n, err := notes.Parse(text); err == nil && n == nil {
			t.Error("neither notes nor an error")
		}
	})
}
