package report

import (
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
)

const (
	barWidth = vg.Length(8)
	// Room above the tallest bar for the legend, as a share of that bar for each line.
	legendShare = 0.06
)

// The Okabe-Ito colours, which colour-blind readers can tell apart.
var barColors = []color.RGBA{
	{0, 114, 178, 255}, {230, 159, 0, 255}, {0, 158, 115, 255}, {204, 121, 167, 255},
	{213, 94, 0, 255}, {86, 180, 233, 255}, {240, 228, 66, 255}, {0, 0, 0, 255},
}

// Plot draws each library's throughput on each case. The file's extension gives its format.
func (r *Report) Plot(file string) error {
	plot.DefaultFont = font.Font{Typeface: "Liberation", Variant: "Sans"}
	chart := plot.New()
	chart.Title.Text = fmt.Sprintf("%s: %s, %s", r.Results[0].outcome.Case.Op.Title(), r.hardware(), r.settings())
	chart.Title.Padding = vg.Points(8)
	chart.X.Label.Text = r.Command
	chart.X.Label.TextStyle.Font.Size = vg.Points(8)
	chart.Y.Label.Text = "GFLOP/s (higher is faster)"
	chart.Legend.Top, chart.Legend.XOffs = true, -barWidth
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = nil, color.Gray{Y: 220}
	chart.Add(grid)

	libraries := 1 + len(r.Peers)
	for library := range libraries {
		bars, err := r.bars(library)
		if err != nil {
			return err
		}
		bars.Offset = barWidth * (vg.Length(library) - vg.Length(libraries-1)/2)
		chart.Add(bars)
		chart.Legend.Add(r.legend(library), bars)
	}
	chart.Y.Min, chart.Y.Max = 0, chart.Y.Max*(1+legendShare*float64(libraries))

	var labels []string
	for _, result := range r.Results {
		labels = append(labels, result.outcome.Case.String())
	}
	chart.NominalX(labels...)
	chart.X.Min, chart.X.Max = -0.5, float64(len(labels))-0.5
	chart.X.Tick.Label.Rotation = math.Pi / 3
	chart.X.Tick.Label.XAlign, chart.X.Tick.Label.YAlign = text.XRight, text.YCenter

	width := max(
		barWidth*vg.Length((libraries+1)*len(labels))+vg.Inch,
		chart.Title.TextStyle.Width(chart.Title.Text)+vg.Inch,
		chart.X.Label.TextStyle.Width(r.Command)+2*vg.Inch)
	return chart.Save(width, 6*vg.Inch, file)
}

func (r *Report) bars(library int) (*plotter.BarChart, error) {
	var values plotter.Values
	for _, result := range r.Results {
		values = append(values, result.everyLibrary()[library].GFLOPS)
	}
	bars, err := plotter.NewBarChart(values, barWidth)
	if err == nil {
		bars.Color, bars.LineStyle.Width = barColors[library%len(barColors)], 0
	}
	return bars, err
}

func (r *Report) legend(library int) string {
	if library == 0 {
		return "dlfft"
	}
	peer := r.Peers[library-1]
	name := peer.Name
	if name == Measured {
		return fmt.Sprintf("%s (a gain of %s, in geometric mean)", name, gain(1/peer.GeometricMean))
	}
	if slices.ContainsFunc(r.Results, func(x Result) bool { return x.Peers[library-1].outcome.Case.Double != x.outcome.Case.Double }) {
		name += ", always in " + r.Results[0].Peers[library-1].DType
	}
	return fmt.Sprintf("%s (dlfft is %s as fast, in geometric mean)", name, ratio(peer.GeometricMean))
}
