package decode

import (
	"slices"
	"time"

	"github.com/headroom/headroom/internal/config/yamlcheck"
	"github.com/headroom/headroom/internal/text/format"
	"github.com/headroom/headroom/pkg/policy"
	"github.com/headroom/headroom/pkg/window"
)

func (d *decoder) windowKeys(w *policy.Window) keys {
	return keys{
		{"calendar", textValue, "An entry of the platform's calendar, in place of the times.", elsewhere},
		{"min", countValue, "A floor.", into(&w.Min, count)},
		{"max", countValue, "A ceiling.", func(n node) {
			if optional(&w.Max, count)(n); w.Max != nil && *w.Max < w.Min {
				n.Fail("window.maxUnderMin", *w.Max, w.Min)
			}
		}},
		{"expect", inputsValue, "A floor, as the load expected on total signals.", func(n node) { d.expect(w, n.Map()) }},
		{"headroom", shareValue, "Raises the headroom of the total signals.", func(n node) {
			if into(&w.Headroom, headroom)(n); w.Headroom > 0 && !slices.ContainsFunc(d.policy.Signals, mayBeTotal) {
				n.Lack("window.noTotalSignal")
			}
		}},
		{"lead", durationValue, "How early the floor opens. Default: as long as the replicas need.", optional(&w.Lead, node.Duration)},
		{"ramp", durationValue, "Raises the floor evenly over this long before it opens.", into(&w.Ramp, node.Duration)},
	}
}

// anyWindowKeys has a window's keys with those of its schedule.
func (d *decoder) anyWindowKeys() keys {
	return append(scheduleKeys(nil, new(window.Spec)), d.windowKeys(new(policy.Window))...)
}

func (d *decoder) window(name string, m *yamlcheck.Map, zone *time.Location) {
	w := policy.Window{Name: name}
	if calendar := m.Get("calendar"); calendar.Present() {
		w.Schedule, _ = lookUp(calendar, "platform.noSuchCalendarEntry", d.platform.calendar)
		refused(scheduleKeys(m, new(window.Spec)), "window.withCalendar").read(m)
	} else {
		w.Schedule = schedule(m, zone)
	}
	d.windowKeys(&w).read(m)
	if !slices.ContainsFunc([]string{"min", "max", "expect", "headroom"}, func(key string) bool { return m.Get(key).Present() }) {
		m.Lack("window.doesNothing")
	}
	d.policy.Windows = append(d.policy.Windows, w)
}

// mayBeTotal includes a signal of unclear kind, whose fault has been reported already.
func mayBeTotal(s policy.Signal) bool { return s.Kind == policy.Total || s.Kind == "" }

func (d *decoder) expect(w *policy.Window, m *yamlcheck.Map) {
	if m.IsMap() && len(m.Keys()) == 0 {
		m.Fail("window.emptyExpect")
	}
	for _, name := range m.Keys() {
		if !m.Get(name).Present() {
			continue // removed from the profile's
		}
		if i, ok := d.findSignal(m.Get(name), name, "window.notATotalSignal", mayBeTotal); ok {
			w.Expect = append(w.Expect, policy.Expectation{Signal: i, Load: d.input(m.Get(name), w.Name+"."+name, policy.NotNegative)})
		}
	}
}

func (d *decoder) findSignal(n node, name, code string, fits func(policy.Signal) bool) (int, bool) {
	var names []string
	for i, s := range d.policy.Signals {
		if fits(s) {
			if s.Name == name {
				return i, true
			}
			names = append(names, s.Name)
		}
	}
	n.Lack(code, format.Quoted(name), yamlcheck.Suggest(name, names))
	return 0, false
}
