package plot

import (
	"slices"
	"strings"
	"testing"
	"time"
)

var seven = time.Date(2026, 11, 11, 19, 7, 0, 0, time.UTC)

func labels(ticks []Tick) (all []string) {
	for _, t := range ticks {
		all = append(all, t.Label)
	}
	return all
}

func TestOneBadStepShowsInAMonth(t *testing.T) {
	values := make([]float64, 172800)
	values[100000] = 50
	got := Text(Chart{Title: "Unserved", Unit: "/s", Start: seven, Step: 15 * time.Second, Series: []Series{{Name: "keda", Values: values}}})
	for _, want := range []string{"·█·", "up to 50/s", "Nov 11 19:07", "Dec 11 19:07 UTC"} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in\n%s", want, got)
		}
	}
}

func TestFigure(t *testing.T) {
	f := Chart{Start: seven, Step: 20 * time.Minute, Series: []Series{{Values: []float64{9, 0, 4000}, Area: true}}}.Zoom(1, 3).Figure()
	if want := "M0.0 1000L500.0 200H1000"; f.Paths[0].D != want {
		t.Errorf("path = %s, want %s", f.Paths[0].D, want)
	}
	if got, want := labels(f.Levels), []string{"0", "1,000", "2,000", "3,000", "4,000", "5,000"}; !slices.Equal(got, want) {
		t.Errorf("levels = %q, want %q", got, want)
	}
	if got := labels(f.Times); got[0] != "19:30" || got[len(got)-1] != "20:05" {
		t.Errorf("times = %q, want 19:30 to 20:05", got)
	}
}

func TestAFlatZeroStillHasAScale(t *testing.T) {
	f := Chart{Start: seven, Step: time.Minute, Series: []Series{{Values: []float64{0}}}}.Figure()
	if want := "M0.0 1000H1000"; f.Paths[0].D != want {
		t.Errorf("path = %s, want %s", f.Paths[0].D, want)
	}
}

func TestAnAxisHasOneUnit(t *testing.T) {
	for highest, want := range map[float64]string{0.7: "0 0.2 0.4 0.6 0.8", 700_000: "0 200,000 400,000 600,000 800,000", 1.2e9: "0 0.5G 1G 1.5G"} {
		ticks, _ := levelTicks(highest)
		var labels []string
		for _, tick := range ticks {
			labels = append(labels, tick.Label)
		}
		if got := strings.Join(labels, " "); got != want {
			t.Errorf("up to %v the labels are %q, want %q", highest, got, want)
		}
	}
}
