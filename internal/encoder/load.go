package encoder

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// The files of the model that are read.
const (
	weightsFile = "model.safetensors"
	vocabFile   = "vocab.txt"
)

// Load reads the model from a copy of its folder on Hugging Face.
func Load(dir string) (*Encoder, error) {
	vocab, err := os.ReadFile(filepath.Join(dir, vocabFile))
	if err != nil {
		return nil, err
	}
	tokens := strings.Fields(string(vocab))
	if len(tokens) != vocabSize {
		return nil, fmt.Errorf("%s in %s is not the vocabulary of %s", vocabFile, dir, Name)
	}
	e := &Encoder{vocab: make(map[string]int, vocabSize)}
	for id, token := range tokens {
		e.vocab[token] = id
	}
	weights, err := os.ReadFile(filepath.Join(dir, weightsFile))
	if err != nil {
		return nil, err
	}
	if err := e.readWeights(weights); err != nil {
		return nil, fmt.Errorf("%s in %s is not the weights of %s: %w", weightsFile, dir, Name, err)
	}
	sum := sha256.Sum256(weights)
	e.id = fmt.Sprintf("%s@%x", Name, sum[:6])
	return e, nil
}

func (e *Encoder) readWeights(file []byte) error {
	t, err := openTensors(file)
	if err != nil {
		return err
	}
	e.words = t.read("embeddings.word_embeddings.weight", vocabSize*Dims)
	e.positions = t.read("embeddings.position_embeddings.weight", positions*Dims)
	e.segments = t.read("embeddings.token_type_embeddings.weight", 2*Dims)
	e.norm = t.affine("embeddings.LayerNorm", 1, Dims)
	for i := range e.layers {
		at := fmt.Sprintf("encoder.layer.%d.", i)
		e.layers[i] = layer{
			query:        t.affine(at+"attention.self.query", Dims, Dims),
			key:          t.affine(at+"attention.self.key", Dims, Dims),
			value:        t.affine(at+"attention.self.value", Dims, Dims),
			attended:     t.affine(at+"attention.output.dense", Dims, Dims),
			attendedNorm: t.affine(at+"attention.output.LayerNorm", 1, Dims),
			expand:       t.affine(at+"intermediate.dense", Dims, innerDims),
			contract:     t.affine(at+"output.dense", innerDims, Dims),
			outputNorm:   t.affine(at+"output.LayerNorm", 1, Dims),
		}
	}
	if _, deeper := t.header[fmt.Sprintf("encoder.layer.%d.output.dense.bias", layers)]; deeper {
		return errors.New("it has more layers")
	}
	return t.err
}

// tensors is a safetensors file: the length of a JSON header, the header, and the data.
type tensors struct {
	header map[string]struct {
		Type string    `json:"dtype"`
		Span [2]uint64 `json:"data_offsets"`
	}
	data []byte
	err  error // of the last read that failed
}

func openTensors(file []byte) (*tensors, error) {
	if len(file) < 8 || binary.LittleEndian.Uint64(file) > uint64(len(file)-8) {
		return nil, errors.New("it has no safetensors header")
	}
	end := 8 + binary.LittleEndian.Uint64(file)
	t := &tensors{data: file[end:]}
	return t, json.Unmarshal(file[8:end], &t.header)
}

func (t *tensors) read(name string, size int) []float32 {
	entry := t.header[name]
	from, to := entry.Span[0], entry.Span[1]
	if entry.Type != "F32" || from > to || to > uint64(len(t.data)) || to-from != uint64(4*size) {
		t.err = fmt.Errorf("%s is missing, cut off or of another shape", name)
		return nil
	}
	values := make([]float32, size)
	if _, err := binary.Decode(t.data[from:to], binary.LittleEndian, values); err != nil {
		t.err = err
	}
	return values
}

func (t *tensors) affine(name string, inputs, outputs int) affine {
	return affine{t.read(name+".weight", inputs*outputs), t.read(name+".bias", outputs)}
}
