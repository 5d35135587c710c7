// Package encoder turns sentences into vectors with sentence-transformers/all-MiniLM-L6-v2, in
// process, and fetches that model's files.
package encoder

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"
)

// Name is the model's name, and Dims the length of its vectors.
const (
	Name = "all-MiniLM-L6-v2"
	Dims = 384
)

// The shape of the network.
const (
	layers    = 6
	heads     = 12
	headDims  = Dims / heads
	innerDims = 1536
	positions = 512
	vocabSize = 30522
)

var kernels gonum.Implementation

// Encoder is a loaded model. It is safe for concurrent use.
type Encoder struct {
	id    string
	vocab map[string]int

	words, positions, segments []float32
	norm                       affine
	layers                     [layers]layer
}

type layer struct {
	query, key, value, attended, attendedNorm affine
	expand, contract, outputNorm              affine
}

// affine is the parameters of a dense layer, a row of weight an output, or of a layer norm.
type affine struct{ weight, bias []float32 }

// ID identifies the weights. Vectors from encoders with different IDs cannot be compared.
func (e *Encoder) ID() string { return e.id }

// Encode returns a vector of length 1 for each sentence. Only its first 256 tokens count.
func (e *Encoder) Encode(sentences ...string) [][]float32 {
	if len(sentences) == 0 {
		return nil
	}
	// The sentences share one matrix, a row a token, so that each weight is fetched once.
	var x []float32
	bounds := []int{0}
	for _, s := range sentences {
		for position, token := range e.Tokens(s) {
			for d := range Dims {
				x = append(x, e.words[token*Dims+d]+e.positions[position*Dims+d]+e.segments[d])
			}
		}
		bounds = append(bounds, len(x))
	}
	e.norm.normalize(x)
	for i := range e.layers {
		x = e.layers[i].apply(x, bounds)
	}
	vectors := make([][]float32, len(sentences))
	for i := range vectors {
		mean := make([]float32, Dims)
		for at := bounds[i]; at < bounds[i+1]; at += Dims {
			kernels.Saxpy(Dims, 1, x[at:], 1, mean, 1)
		}
		kernels.Sscal(Dims, 1/kernels.Snrm2(Dims, mean, 1), mean, 1)
		vectors[i] = mean
	}
	return vectors
}

func (l *layer) apply(x []float32, bounds []int) []float32 {
	q, k, v := l.query.dense(x), l.key.dense(x), l.value.dense(x)
	mixed := make([]float32, len(x))
	for i, from := range bounds[:len(bounds)-1] {
		attend(q[from:], k[from:], v[from:], mixed[from:], (bounds[i+1]-from)/Dims)
	}
	y := l.attended.dense(mixed)
	kernels.Saxpy(len(x), 1, x, 1, y, 1)
	l.attendedNorm.normalize(y)

	inner := l.expand.dense(y)
	gelu(inner)
	z := l.contract.dense(inner)
	kernels.Saxpy(len(y), 1, y, 1, z, 1)
	l.outputNorm.normalize(z)
	return z
}

// attend is self-attention within one sentence of n tokens.
func attend(q, k, v, out []float32, n int) {
	scores := make([]float32, n*n)
	for h := 0; h < Dims; h += headDims {
		kernels.Sgemm(blas.NoTrans, blas.Trans, n, n, headDims, float32(1/math.Sqrt(headDims)), q[h:], Dims, k[h:], Dims, 0, scores, n)
		for at := 0; at < len(scores); at += n {
			softmax(scores[at : at+n])
		}
		kernels.Sgemm(blas.NoTrans, blas.NoTrans, n, headDims, n, 1, scores, n, v[h:], Dims, 0, out[h:], Dims)
	}
}

func softmax(row []float32) {
	top := slices.Max(row)
	var sum float32
	for i, s := range row {
		row[i] = float32(math.Exp(float64(s - top)))
		sum += row[i]
	}
	kernels.Sscal(len(row), 1/sum, row, 1)
}

// dense multiplies each row of x by the weights. Whole-row dot products are faster
// than gonum's Sgemm, which cuts rows into blocks of 64.
func (a affine) dense(x []float32) []float32 {
	outputs := len(a.bias)
	inputs := len(a.weight) / outputs
	rows := len(x) / inputs
	y := make([]float32, rows*outputs)
	for o, bias := range a.bias {
		weights := a.weight[o*inputs:][:inputs]
		for r := range rows {
			y[r*outputs+o] = bias + kernels.Sdot(inputs, x[r*inputs:], 1, weights, 1)
		}
	}
	return y
}

func (a affine) normalize(x []float32) {
	for ; len(x) > 0; x = x[Dims:] {
		row := x[:Dims]
		var mean, variance float32
		for _, v := range row {
			mean += v / Dims
		}
		for _, v := range row {
			variance += (v - mean) * (v - mean) / Dims
		}
		scale := float32(1 / math.Sqrt(float64(variance)+1e-12))
		for d, v := range row {
			row[d] = (v-mean)*scale*a.weight[d] + a.bias[d]
		}
	}
}

// The table of the normal distribution covers ±geluRange, in geluSteps steps a unit.
const (
	geluRange = 6
	geluSteps = 256
)

var normalCDF = sync.OnceValue(func() []float32 {
	table := make([]float32, 2*geluRange*geluSteps+2)
	for i := range table {
		table[i] = float32(1+math.Erf((float64(i)/geluSteps-geluRange)/math.Sqrt2)) / 2
	}
	return table
})

// gelu interpolates in a table, as math.Erf is slow.
func gelu(x []float32) {
	table := normalCDF()
	for i, v := range x {
		if v > -geluRange && v < geluRange {
			at := (v + geluRange) * geluSteps
			step := int(at)
			x[i] = v * (table[step] + (at-float32(step))*(table[step+1]-table[step]))
		} else {
			x[i] = max(v, 0)
		}
	}
}
