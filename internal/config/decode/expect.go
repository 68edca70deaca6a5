package decode

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/config/yamlcheck"
	"github.com/headroom/headroom/pkg/policy"
	"github.com/headroom/headroom/pkg/window"
)

const mostTimes = 1000

var multipleForm = regexp.MustCompile(`^([+-]?[\d.,]+)\s*[xX×倍]$`)

// multiple reads one such as 8x.
func multiple(n node) (float64, bool) {
	text, given := n.Text()
	if match := multipleForm.FindStringSubmatch(strings.TrimSpace(text)); match != nil {
		if times, _, ok := yamlcheck.ParseNumber(match[1]); ok && times > 0 && times <= mostTimes {
			return times, true
		}
	}
	if given {
		n.Reject("window.notAMultiple", mostTimes)
	}
	return 0, false
}

// IsMultiple reports whether text is meant as a multiple, and so is neither a number nor a query.
func IsMultiple(text string) bool { return multipleForm.MatchString(strings.TrimSpace(text)) }

// mayHaveLoad includes a signal of unclear kind, whose fault has been reported already.
func mayHaveLoad(s policy.Signal) bool { return mayBeTotal(s) || s.Kind == policy.Backlog }

// expect reads a load or a multiple for each signal, or one multiple for all.
func (d *decoder) expect(w *policy.Window, n node) {
	if n.Present() && !n.IsMap() && IsMultiple(n.YAML().Value) {
		times, ok := multiple(n)
		for _, name := range d.multiplyTheRest(w, times) {
			n.Fail("window.noHistory", name)
		}
		if ok && !slices.ContainsFunc(d.policy.Signals, mayHaveLoad) {
			n.Lack("window.nothingToMultiply")
		}
		return
	}
	m := n.Map()
	if m.IsMap() && len(m.Keys()) == 0 {
		m.Fail("window.emptyExpect")
	}
	for _, name := range m.Keys() {
		value := m.Get(name)
		if !value.Present() {
			continue // removed from the profile's
		}
		switch i, ok := d.findSignal(value, name, "window.notATotalSignal", mayHaveLoad); {
		case !ok:
		case !IsMultiple(value.YAML().Value):
			w.Expect = append(w.Expect, policy.Expectation{Signal: i, Load: d.input(value, w.Name+"."+name, policy.NotNegative)})
		default:
			if times, ok := multiple(value); ok && !d.multiply(w, i, times) {
				value.Fail("window.noHistory", name)
			}
		}
	}
}

// multiplyTheRest gives a multiple to each signal that has no expectation yet, and returns those that have no history.
func (d *decoder) multiplyTheRest(w *policy.Window, times float64) (skipped []string) {
	for i, s := range d.policy.Signals {
		if mayHaveLoad(s) && !slices.ContainsFunc(w.Expect, func(e policy.Expectation) bool { return e.Signal == i }) && !d.multiply(w, i, times) {
			skipped = append(skipped, s.Name)
		}
	}
	return skipped
}

// multiply reports false if the signal has no history. A load that is a number is its own usual peak.
func (d *decoder) multiply(w *policy.Window, signal int, times float64) bool {
	s := &d.policy.Signals[signal]
	load := cmp.Or(s.ArrivalRate, s.Main)
	if load == nil {
		return true // its kind is unclear
	}
	if load == s.ArrivalRate && load.Query == nil && load.Value == 0 || load.Trigger() != "" {
		return false
	}
	in := policy.Input{Name: s.Name + ".usual", Value: load.Value}
	if load.Query != nil {
		in.Value, in.Usual = math.NaN(), &policy.Usual{Of: *load}
	}
	w.Expect = append(w.Expect, policy.Expectation{Signal: signal, Load: d.add(in), Times: times})
	return true
}

// completeUsuals tells each usual peak of its window and of every promo, once all the windows are read.
func (d *decoder) completeUsuals() {
	p, promos := d.policy, slices.Clip(d.platform.promos)
	for _, w := range p.Windows {
		if slices.ContainsFunc(w.Expect, func(e policy.Expectation) bool { return e.Times > 0 }) {
			promos = withPromo(promos, w.Schedule)
		}
	}
	for _, w := range p.Windows {
		for _, e := range w.Expect {
			if u := e.Load.Usual; u != nil && w.Schedule == nil {
				e.Load.Usual = nil // the policy is broken
			} else if u != nil {
				u.Schedule, u.RampDown, u.Promos, u.Zone = w.Schedule, w.RampDown, promos, p.Location
			}
		}
	}
}

// withPromo adds a schedule's opening, if it has only one.
func withPromo(promos []window.Span, s *window.Schedule) []window.Span {
	if s == nil || !s.Once() {
		return promos
	}
	if span, _ := s.Next(time.Time{}); !slices.Contains(promos, span) {
		return append(promos, span)
	}
	return promos
}
