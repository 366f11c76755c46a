package report

import (
	"fmt"
	"math"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/dlfft/dlfft/cmd/fftbench/internal/workload"
)

// Table is for people. Its widths are fixed beforehand, so that each row can
// appear as soon as it is measured.
type Table struct {
	Cases   []workload.Case
	Floor   bool
	Recipes bool // the rows have a profile or a recipe below them

	columns []column
}

type column struct {
	title   string
	width   int // negative aligns left
	cell    func(Result) string
	summary func(Result) float64 // if set, the closing rows sum this up
	worst   func([]float64) float64
	format  func(float64) string
}

// Start writes the header.
func (t *Table) Start(r *Report) string {
	text := fmt.Sprintf("command: %s\ncpu:     %s\ndlfft:   %s, %s, op %s\n", r.Command, r.hardware(), r.Version, r.settings(), r.Operation)
	for _, peer := range r.Peers {
		text += fmt.Sprintf("%-8s %s\n", peer.Name+":", peer.Version)
	}
	t.columns = ownColumns(t.Cases)
	if t.Floor {
		t.columns = append(t.columns, floorColumns...)
	}
	for i, peer := range r.Peers {
		t.columns = append(t.columns, peerColumns(i, peer.Name)...)
	}
	t.columns = append(t.columns, spreadColumn)
	return text + "\n" + t.legend(r) + "\n" + t.line(func(c column) string { return c.title })
}

// Row writes a case, and any profile and recipes below it.
func (t *Table) Row(r Result) string {
	text := t.line(func(c column) string { return c.cell(r) })
	if r.Noisy {
		text = strings.TrimSuffix(text, "\n") + " !\n"
	}
	const leafFormat = "    %9s  %6s  %7s  %7s  %s\n"
	if r.Profile != nil {
		text += fmt.Sprintf(leafFormat, "time", "share", "GFLOP/s", "GB/s", "leaf")
	}
	for _, l := range r.Profile {
		text += fmt.Sprintf(leafFormat, duration(l.Seconds), fmt.Sprintf("%.1f%%", 100*l.Share), fmt.Sprintf("%.1f", l.GFLOPS), fmt.Sprintf("%.1f", l.GBPerSecond), l.Name)
	}
	for _, speed := range r.everyLibrary() {
		if speed.Recipe != "" {
			recipe := strings.ReplaceAll(strings.TrimSpace(speed.Recipe), "\n", "\n      ")
			text += fmt.Sprintf("    %s, planned in %s:\n      %s\n", speed.Name, duration(speed.PlanSeconds), recipe)
		}
	}
	return text
}

// End writes the geometric mean and the worst of each ratio, and warns of a noisy run.
func (t *Table) End(r *Report) (string, error) {
	warning := r.noiseWarning("\n")
	if len(r.Peers) == 0 && !t.Floor {
		return warning, nil
	}
	summary := func(title string, reduce func(column, []float64) float64) string {
		return t.line(func(c column) string {
			if c.title == t.columns[0].title {
				return title
			}
			if c.summary == nil {
				return ""
			}
			var values []float64
			for _, result := range r.Results {
				values = append(values, c.summary(result))
			}
			return c.format(reduce(c, values))
		})
	}
	return summary(meanTitle, func(_ column, values []float64) float64 { return stat.GeometricMean(values, nil) }) +
		summary("worst", func(c column, values []float64) float64 { return c.worst(values) }) + warning, nil
}

const meanTitle = "geometric mean"

func (t *Table) line(cell func(column) string) string {
	var cells []string
	for _, c := range t.columns {
		cells = append(cells, fmt.Sprintf("%*s", c.width, cell(c)))
	}
	return strings.TrimRight(strings.Join(cells, "  "), " ") + "\n"
}

func ownColumns(cases []workload.Case) []column {
	width := len(meanTitle)
	for _, c := range cases {
		width = max(width, len(label(c)))
	}
	return []column{
		{title: "size", width: -width, cell: func(r Result) string { return label(r.outcome.Case) }},
		{title: "dtype", width: -10, cell: func(r Result) string { return r.DType }},
		{title: "time", width: 9, cell: func(r Result) string { return duration(r.Seconds) }},
		{title: "GFLOP/s", width: 7, cell: func(r Result) string { return fmt.Sprintf("%.2f", r.GFLOPS) }},
		{title: "GB/s", width: 6, cell: func(r Result) string { return fmt.Sprintf("%.2f", r.GBPerSecond) }},
		{title: "error", width: 7, cell: func(r Result) string { return fmt.Sprintf("%.1e", r.Error) }},
	}
}

var floorColumns = []column{
	{title: "FMA floor", width: 9, cell: func(r Result) string { return duration(r.Floor.ArithmeticSeconds) }},
	{title: "2 sweeps", width: 9, cell: func(r Result) string { return duration(r.Floor.MemorySeconds) }},
	summedColumn("distance", ratio, floats.Max, func(r Result) float64 { return r.Floor.Distance }),
}

var spreadColumn = column{title: "spread", width: 6, cell: func(r Result) string {
	if r.widestSpread() == 0 {
		return "-"
	}
	return fmt.Sprintf("±%.0f%%", 100*r.widestSpread())
}}

func peerColumns(i int, name string) []column {
	speed := func(r Result) string { return fmt.Sprintf("%.2f", r.Peers[i].GFLOPS) }
	comparison := summedColumn("ratio", ratio, floats.Min, func(r Result) float64 { return r.Peers[i].Ratio })
	if name == Measured { // which is no rival: the faster it is, the better
		comparison = summedColumn("gain", gain, floats.Min, func(r Result) float64 { return 1 / r.Peers[i].Ratio })
	}
	return []column{{title: name, width: max(7, len(name)), cell: speed}, comparison}
}

func summedColumn(title string, format func(float64) string, worst func([]float64) float64, value func(Result) float64) column {
	cell := func(r Result) string { return format(value(r)) }
	return column{title: title, width: max(7, len(title)), cell: cell, summary: value, worst: worst, format: format}
}

func label(c workload.Case) string { return strings.TrimSpace(c.Size() + " " + c.View()) }

func ratio(value float64) string {
	if value >= 100 {
		return fmt.Sprintf("%.0fx", value)
	}
	return fmt.Sprintf("%.2fx", value)
}

func gain(speedUp float64) string { return fmt.Sprintf("%+d%%", int(math.Round(100*(speedUp-1)))) }

func duration(seconds float64) string {
	value, units := seconds*1e9, []string{"ns", "µs", "ms", "s"}
	for len(units) > 1 && value >= 999.95 {
		value, units = value/1000, units[1:]
	}
	if value >= 99.995 {
		return fmt.Sprintf("%.1f %s", value, units[0])
	}
	return fmt.Sprintf("%.2f %s", value, units[0])
}
