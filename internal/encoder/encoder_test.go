package encoder

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"trialbot/internal/testenv"
)

func load(t testing.TB) *Encoder {
	t.Helper()
	e, err := Load(testenv.Setting(t, "TRIALBOT_TEST_ENCODER"))
	if err != nil {
		t.Fatal(err)
	}
	return e
}

// The reference is written by testdata/reference.py.
func TestAgreesWithThePythonLibrary(t *testing.T) {
	e := load(t)
	file, err := os.ReadFile("testdata/reference.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	var texts []string
	var want [][]float32
	for line := range bytes.Lines(file) {
		var ref struct {
			Text   string
			Tokens []int
			Vector []byte
		}
		if err := json.Unmarshal(line, &ref); err != nil {
			t.Fatal(err)
		}
		if got := e.Tokens(ref.Text); !slices.Equal(got, ref.Tokens) {
			t.Errorf("tokens of %q:\n got %v\nwant %v", ref.Text, got, ref.Tokens)
		}
		vector := make([]float32, Dims)
		if _, err := binary.Decode(ref.Vector, binary.LittleEndian, vector); err != nil {
			t.Fatal(err)
		}
		texts, want = append(texts, ref.Text), append(want, vector)
	}
	least := float32(1)
	for i, got := range e.Encode(texts...) {
		cosine := kernels.Sdot(Dims, got, 1, want[i], 1)
		if least = min(least, cosine); !(cosine >= 0.99999 && cosine <= 1.00001) {
			t.Errorf("cosine for %q is %v", texts[i], cosine)
		}
	}
	t.Logf("least cosine of %d: %.7f", len(texts), least)
}

func TestAWrongFolderIsNamed(t *testing.T) {
	dir := t.TempDir()
	if _, err := Folder(dir, io.Discard); err == nil || !strings.Contains(err.Error(), "--encoder") {
		t.Errorf("an empty folder gave %v", err)
	}
	write := func(name, content string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write(vocabFile, strings.Repeat("word\r\n", vocabSize))
	header := `{"embeddings.word_embeddings.weight":{"dtype":"F32","data_offsets":[0,46881792]}}`
	for name, weights := range map[string]string{
		"empty":           "",
		"Git LFS pointer": "version https://git-lfs.github.com/spec/v1\n",
		"cut off":         string(binary.LittleEndian.AppendUint64(nil, uint64(len(header)))) + header + "data",
	} {
		write(weightsFile, weights)
		var said strings.Builder
		source, err := Folder(dir, &said)
		if err != nil {
			t.Fatal(err)
		}
		if e, err := source.Wait(t.Context()); e != nil || err == nil || strings.Count(said.String(), "is not the weights") != 1 {
			t.Errorf("%s: error %v, and said %q", name, err, said.String())
		}
	}
}

func BenchmarkEncode(b *testing.B) {
	e := load(b)
	sentence := "Which phase 3 trials tested pembrolizumab in lung cancer after 2019?"
	for b.Loop() {
		e.Encode(sentence)
	}
	b.ReportMetric(float64(len(e.Tokens(sentence))), "tokens")
}
