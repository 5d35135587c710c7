package eval

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"trialbot/internal/dataset"
)

const (
	mostColumns = 12   // a wider answer is a dump of the table, and would match any key
	mostChoices = 5000 // of columns, tried against a key
	mostPaired  = 500  // rows with no exact partner that are paired one by one
)

// table is a result with padding, letter case and the format of numbers folded away.
type table struct {
	names []string
	rows  [][]string
}

var plainNumber = regexp.MustCompile(`^-?\d+(\.\d+)?$`)

func tableOf(r *dataset.Result) table {
	t := table{names: r.Columns}
	for _, row := range r.Rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = strings.ToLower(strings.TrimSpace(dataset.Text(cell)))
			if x, err := strconv.ParseFloat(cells[i], 64); err == nil && plainNumber.MatchString(cells[i]) {
				cells[i] = strconv.FormatFloat(x, 'f', 1, 64)
			}
		}
		t.rows = append(t.rows, cells)
	}
	return t
}

// project keeps the columns given. One that is -1 matches nothing.
func (t table) project(columns []int) table {
	p := table{names: make([]string, len(columns)), rows: make([][]string, len(t.rows))}
	for k, i := range columns {
		if i >= 0 {
			p.names[k] = t.names[i]
		}
		for r, row := range t.rows {
			cell := "ABSENT" // folded cells are in lower case
			if i >= 0 {
				cell = row[i]
			}
			p.rows[r] = append(p.rows[r], cell)
		}
	}
	return p
}

func rowKey(row []string) string { return strings.Join(row, "\x00") }

// counts says how often each row occurs.
func (t table) counts() map[string]int {
	counts := map[string]int{}
	for _, row := range t.rows {
		counts[rowKey(row)]++
	}
	return counts
}

func (t table) values(column int) map[string]int { return t.project([]int{column}).counts() }

func shared(a, b map[string]int) (n int) {
	for key := range a {
		n += min(1, b[key])
	}
	return n
}

func within(a, b map[string]int) bool { return shared(a, b) == len(a) }

// between reports whether some choice of got's columns has all the rows of must and only rows of may.
func between(got, must, may table) bool {
	if len(got.rows) == 0 || len(may.rows) == 0 {
		return len(got.rows) == 0 && len(must.rows) == 0
	}
	if len(got.names) > max(mostColumns, len(may.names)) {
		return false
	}
	candidates := make([][]int, len(may.names))
	for i := range got.names {
		values := got.values(i)
		for k := range may.names {
			if within(values, may.values(k)) {
				candidates[k] = append(candidates[k], i)
			}
		}
	}
	least, most, tries := must.counts(), may.counts(), 0
	var try func(chosen []int) bool
	try = func(chosen []int) bool {
		if tries++; len(chosen) == len(candidates) {
			rows := got.project(chosen).counts()
			return within(least, rows) && within(rows, most)
		}
		return tries < mostChoices && slices.ContainsFunc(candidates[len(chosen)], func(i int) bool {
			return !slices.Contains(chosen, i) && try(append(chosen, i))
		})
	}
	return try(nil)
}

// measures returns the paper's two: whether the multisets of rows are equal once columns are paired
// by name and content, and the F1 of the best one-to-one pairing of rows, where a pair earns the
// share of its cells that agree. Columns that want lacks are ignored.
func measures(got, want table) (match bool, f1 float64) {
	if len(got.rows) == 0 || len(want.rows) == 0 {
		if len(got.rows) == len(want.rows) {
			return true, 1
		}
		return false, 0
	}
	wanted := make([]map[string]int, len(want.names))
	for k := range wanted {
		wanted[k] = want.values(k)
	}
	likeness := make([][]float64, len(want.names))
	for i, name := range got.names {
		values := got.values(i)
		for k := range want.names {
			common := shared(values, wanted[k])
			score := float64(common) / float64(len(values)+len(wanted[k])-common)
			if strings.EqualFold(name, want.names[k]) {
				score++
			}
			likeness[k] = append(likeness[k], score)
		}
	}
	got = got.project(assign(likeness))

	// Equal rows pair off first; no best pairing is lost by that.
	extra, lacking := unpaired(got, want), unpaired(want, got)
	earned := float64(len(got.rows) - len(extra))
	agreement := make([][]float64, min(len(extra), mostPaired))
	for r := range agreement {
		agreement[r] = make([]float64, min(len(lacking), mostPaired))
		for w := range agreement[r] {
			for c, cell := range extra[r] {
				if cell == lacking[w][c] {
					agreement[r][w] += 1 / float64(len(want.names))
				}
			}
		}
	}
	for r, w := range assign(agreement) {
		if w >= 0 {
			earned += agreement[r][w]
		}
	}
	return len(extra)+len(lacking) == 0, 2 * earned / float64(len(got.rows)+len(want.rows))
}

// unpaired returns the rows of t that are left once each row of other has taken its equal.
func unpaired(t, other table) (rows [][]string) {
	left := other.counts()
	for _, row := range t.rows {
		if left[rowKey(row)]--; left[rowKey(row)] < 0 {
			rows = append(rows, row)
		}
	}
	return rows
}

// assign returns for each row of gain its column, or -1, so that the total gain is greatest. It is
// the Hungarian method, on a matrix made square with zeros.
func assign(gain [][]float64) []int {
	if len(gain) == 0 {
		return nil
	}
	rows, columns := len(gain), len(gain[0])
	n := max(rows, columns)
	cost := func(r, c int) float64 {
		if r <= rows && c <= columns {
			return -gain[r-1][c-1]
		}
		return 0
	}
	// Rows and columns count from 1; column 0 holds the row that is being placed.
	rowPrice, columnPrice := make([]float64, n+1), make([]float64, n+1)
	rowOf, cameFrom := make([]int, n+1), make([]int, n+1)
	for r := 1; r <= n; r++ {
		slack, visited := slices.Repeat([]float64{math.Inf(1)}, n+1), make([]bool, n+1)
		at := 0
		for rowOf[0] = r; rowOf[at] != 0; {
			visited[at] = true
			next := 0
			for c := 1; c <= n; c++ {
				if visited[c] {
					continue
				}
				if s := cost(rowOf[at], c) - rowPrice[rowOf[at]] - columnPrice[c]; s < slack[c] {
					slack[c], cameFrom[c] = s, at
				}
				if next == 0 || slack[c] < slack[next] {
					next = c
				}
			}
			step := slack[next]
			for c := range visited {
				if visited[c] {
					rowPrice[rowOf[c]] += step
					columnPrice[c] -= step
				} else {
					slack[c] -= step
				}
			}
			at = next
		}
		for ; at != 0; at = cameFrom[at] {
			rowOf[at] = rowOf[cameFrom[at]]
		}
	}
	columnOf := slices.Repeat([]int{-1}, rows)
	for c := 1; c <= columns; c++ {
		if rowOf[c] <= rows {
			columnOf[rowOf[c]-1] = c - 1
		}
	}
	return columnOf
}
