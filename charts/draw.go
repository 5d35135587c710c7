package charts

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	paint "github.com/go-analyze/charts"
)

const (
	width, height = 900, 520
	tallest       = 1024 // Teams shows no larger picture
	margin        = 28
	top           = 96 // below the title and the unit
	textSize      = 12
)

var (
	ink     = paint.Color{R: 33, G: 37, B: 41, A: 255}
	muted   = paint.Color{R: 96, G: 104, B: 112, A: 255}
	rule    = paint.Color{R: 200, G: 205, B: 210, A: 255}
	palette = [mostSeries]paint.Color{ // Okabe and Ito's, which colour-blind readers can tell apart
		{R: 0, G: 114, B: 178, A: 255}, {R: 230, G: 159, B: 0, A: 255}, {R: 0, G: 158, B: 115, A: 255}, {R: 204, G: 121, B: 167, A: 255},
	}
)

// canvas draws with the library's primitives, because its ready-made charts drop labels and
// space uneven periods evenly.
type canvas struct{ *paint.Painter }

// Where a text stands against its x: the share of its width that lies to the left.
const left, centre, right = 0, 0.5, 1

func (p *plot) draw(title, unit string) ([]byte, error) {
	h := height
	switch p.kind {
	case bars:
		h = top + p.legendHeight() + len(p.labels)*p.rowHeight() + margin
	case figure:
		h = 240
	case line, histogram:
	}
	c := canvas{paint.NewPainter(paint.PainterOptions{OutputFormat: paint.ChartOutputPNG, Width: width, Height: h})}
	c.box(0, 0, width, h, paint.ColorWhite)
	c.write(c.fit(title, 17, width-2*margin), margin, 42, left, 17, ink)
	c.write(c.fit(unit, textSize, width-2*margin), margin, 70, left, textSize, muted)
	switch p.kind {
	case bars:
		c.bars(p)
	case line:
		c.line(p)
	case histogram:
		c.histogram(p)
	case figure:
		c.write(number(p.series[0][0]), width/2, 180, centre, 60, palette[0])
	}
	return c.Bytes()
}

func (p *plot) rowHeight() int    { return 20*len(p.series) + 10 }
func (p *plot) legendHeight() int { return 32 * min(len(p.names), 1) }

// scale maps values to pixels between from and to, always including zero.
func (p *plot) scale(from, to int) func(float64) int {
	var low, high float64
	for _, values := range p.series {
		for _, x := range values {
			if !math.IsNaN(x) {
				low, high = min(low, x), max(high, x)
			}
		}
	}
	return func(x float64) int {
		if math.IsNaN(x) {
			x = 0
		}
		if low == high {
			return from
		}
		return from + int(math.Round((x/2-low/2)/(high/2-low/2)*float64(to-from)))
	}
}

func (c canvas) bars(p *plot) {
	x := margin
	for s, name := range p.names {
		name = c.fit(name, textSize, 165)
		c.box(x, top-4, x+14, top+10, palette[s])
		c.write(name, x+20, top+9, left, textSize, ink)
		x += c.measure(name, textSize) + 44
	}
	labels, widest := make([]string, len(p.labels)), 0
	for i, label := range p.labels {
		labels[i] = c.fit(label, textSize, 360)
		widest = max(widest, c.measure(labels[i], textSize))
	}
	at, y := p.scale(margin+widest+12, width-margin-80), top+p.legendHeight()
	c.box(at(0)-1, y-4, at(0), y+len(labels)*p.rowHeight()-6, rule)
	for i, label := range labels {
		c.write(label, margin+widest, y+10*len(p.series)+5, right, textSize, ink)
		for s, values := range p.series {
			from, to := min(at(0), at(values[i])), max(at(0), at(values[i]))
			c.box(from, y+20*s, to, y+20*s+18, palette[s])
			c.write(number(values[i]), to+6, y+20*s+15, left, textSize, muted)
		}
		y += p.rowHeight()
	}
}

func (c canvas) line(p *plot) {
	const inset, floor = margin + 36, height - 56
	at := p.scale(floor, top+24)
	c.box(margin, at(0), width-margin, at(0)+1, rule)
	first, last := moment(p.labels[0]), moment(p.labels[len(p.labels)-1])
	var points []paint.Point
	var shown []int
	for i, value := range p.series[0] {
		if !math.IsNaN(value) {
			share := min(max((moment(p.labels[i])-first)/max(last-first, 1), 0), 1)
			points, shown = append(points, paint.Point{X: inset + int(share*(width-2*inset)), Y: at(value)}), append(shown, i)
		}
	}
	for n := 1; n < len(points); n++ { // a line across a missing year would suggest a value for it
		if before, now := p.labels[shown[n-1]], p.labels[shown[n]]; moment(now)-moment(before) <= 366*24*60*60 {
			c.LineStroke(points[n-1:n+1], palette[0], 2.5)
		}
	}
	if len(points) <= 60 {
		c.Dots(points, palette[0], palette[0], 1, 3.5)
	}
	var labelEnd, valueEnd int
	for n, i := range shown {
		y := points[n].Y - 12
		if n > 0 && n < len(points)-1 && points[n].Y > max(points[n-1].Y, points[n+1].Y) && points[n].Y < floor-26 {
			y += 34 // in a dip the line would cross the label
		}
		c.spaced(p.labels[i], points[n].X, floor+26, &labelEnd)
		c.spaced(number(p.series[0][i]), points[n].X, y, &valueEnd)
	}
}

// moment places a year, month or day in time.
func moment(period string) float64 {
	t, _ := time.Parse(time.DateOnly, (period + "-01-01")[:len(time.DateOnly)])
	return float64(t.Unix())
}

func (c canvas) histogram(p *plot) {
	const inset, floor = margin + 24, height - 56
	at, step := p.scale(floor, top+24), (width-2*inset)/len(p.labels)
	c.box(margin, floor, width-margin, floor+1, rule)
	var labelEnd, valueEnd int
	for i, count := range p.series[0] {
		x := inset + i*step
		from, to, _ := strings.Cut(p.labels[i], binJoint)
		c.box(x+1, at(count), x+step-1, floor, palette[0])
		c.spaced(number(count), x+step/2, at(count)-8, &valueEnd)
		if c.spaced(from, x, floor+26, &labelEnd); i == len(p.labels)-1 {
			c.spaced(to, x+step, floor+26, &labelEnd)
		}
	}
}

// spaced centres text at x unless it would touch the text before it, which ends at *end.
func (c canvas) spaced(text string, x, y int, end *int) {
	if half := c.measure(text, textSize) / 2; x-half >= *end {
		c.write(text, x, y, centre, textSize, ink)
		*end = x + half + 8
	}
}

func (c canvas) box(x1, y1, x2, y2 int, colour paint.Color) {
	if x1 < x2 && y1 < y2 {
		c.FilledRect(x1, y1, x2, y2, colour, colour, 0)
	}
}

func (c canvas) write(text string, x, y int, anchor, size float64, colour paint.Color) {
	x -= int(anchor * float64(c.measure(text, size)))
	c.Text(text, x, y, 0, paint.FontStyle{FontSize: size, FontColor: colour})
}

func (c canvas) measure(text string, size float64) int {
	return c.MeasureText(text, 0, paint.FontStyle{FontSize: size, FontColor: ink}).Width()
}

// fit shortens text until it is at most room pixels wide.
func (c canvas) fit(text string, size float64, room int) string {
	text = clip(text, 150)
	for w := c.measure(text, size); w > room; w = c.measure(text, size) {
		n := len([]rune(text))
		text = clip(text, max(min(n-1, n*room/w), 1))
	}
	return text
}

func number(x float64) string {
	switch size := math.Abs(x); {
	case math.IsNaN(x):
		return "–"
	case size >= 1e12 || size < 1 && x != 0:
		return strconv.FormatFloat(x, 'g', 3, 64)
	}
	return humanize.Commaf(math.Round(x*100) / 100)
}
