package retrieval

import (
	"math"
	"math/bits"
)

// shortlist is how many entries are scored exactly. In a larger index they are chosen by a sketch
// of one bit a dimension, which is far quicker to compare.
const shortlist = 2000

// vector is a direction, a signed byte a dimension.
type vector []byte

func quantize(v []float32) vector {
	var top float32
	for _, x := range v {
		top = max(top, x, -x)
	}
	q := make(vector, len(v))
	for i, x := range v {
		q[i] = byte(int8(math.Round(float64(127 * x / top))))
	}
	return q
}

func (v vector) dot(w vector) float32 {
	var sum int32
	for i, x := range w[:len(v)] {
		sum += int32(int8(v[i])) * int32(int8(x))
	}
	return float32(sum)
}

func (v vector) length() float32 { return float32(math.Sqrt(float64(v.dot(v)))) }

// vectorIndex holds the vectors of the first so many entries.
type vectorIndex struct {
	values  []vector
	lengths []float32

	// A sketch has a bit for each dimension: whether it lies above the centre. Questions on one
	// data set point much the same way, so plain signs would tell little.
	centre   []float32
	centred  int // how many values the centre is the mean of
	sketches []uint64
	apart    []uint16 // scratch
}

func (x *vectorIndex) add(v vector) {
	x.values, x.lengths, x.apart = append(x.values, v), append(x.lengths, v.length()), append(x.apart, 0)
}

func (x *vectorIndex) appendSketch(to []uint64, v vector, length float32) []uint64 {
	for d, value := range v {
		if d%64 == 0 {
			to = append(to, 0)
		}
		to[len(to)-1] |= uint64(math.Float32bits(x.centre[d]*length-float32(int8(value)))>>31) << (d % 64)
	}
	return to
}

// sketch brings the sketches up to date, moving the centre whenever the index has doubled.
func (x *vectorIndex) sketch(width int) {
	if n := len(x.values); n >= 2*x.centred {
		x.centre, x.centred, x.sketches = make([]float32, len(x.values[0])), n, nil
		for i, v := range x.values {
			scale := 1 / (x.lengths[i] * float32(n))
			for d, value := range v {
				x.centre[d] += float32(int8(value)) * scale
			}
		}
	}
	for i := len(x.sketches) / width; i < len(x.values); i++ {
		x.sketches = x.appendSketch(x.sketches, x.values[i], x.lengths[i])
	}
}

func (x *vectorIndex) search(query vector, offer func(entry int, score float32)) {
	width, length := (len(query)+63)/64, query.length()
	x.sketch(width)
	sought := x.appendSketch(nil, query, length)
	counts := make([]int, 64*width+1)
	for i := range x.apart {
		apart := 0
		for w, word := range x.sketches[i*width:][:len(sought)] {
			apart += bits.OnesCount64(word ^ sought[w])
		}
		x.apart[i] = uint16(apart)
		counts[apart]++
	}
	reach := 0
	for n := 0; n < shortlist && reach < len(counts); reach++ {
		n += counts[reach]
	}
	for i, apart := range x.apart {
		if int(apart) < reach {
			offer(i, query.dot(x.values[i])/(length*x.lengths[i]))
		}
	}
}
