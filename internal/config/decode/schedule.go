package decode

import (
	"sync"
	"time"
	_ "time/tzdata" // the image has no zone files

	"k8s.io/utils/lru"

	"github.com/headroom/headroom/internal/config/yamlcheck"
	"github.com/headroom/headroom/pkg/window"
)

// scheduleKeys say when the window or the calendar entry in m is open.
func scheduleKeys(m *yamlcheck.Map, spec *window.Spec) keys {
	moment := func(n node) window.Moment {
		if spec.KEDA {
			return parsed(n, window.ParseKEDAMoment)
		}
		return parsed(n, window.ParseMoment)
	}
	return keys{
		{"rule", textValue, "keda: open whenever the next end is no later than the next start, as KEDA's cron trigger is.", func(n node) {
			_, spec.KEDA = n.OneOf("keda")
		}},
		{"timezone", textValue, "IANA zone of this window's times.", func(n node) { spec.Location = Location(n, spec.Location) }},
		{"start", textValue, "2026-11-11 20:00, or 20:00, or five-field cron.", required("give.start", func(n node) { spec.Start = moment(n) })},
		{"end", textValue, "As start. The window closes at the first end after its start.", func(n node) { spec.End = moment(n) }},
		{"duration", durationValue, "In place of end.", func(n node) {
			if spec.Duration, _ = n.PositiveDuration(); !n.Present() {
				m.Get("end").Need("give.endOrDuration")
			} else if m.Get("end").Present() {
				n.Fail("window.endAndDuration")
				spec.Duration = 0
			}
		}},
		{"days", textsValue, "Weekdays on which it starts, such as Mon-Fri.", func(n node) {
			for _, item := range n.Items(maxExcept) {
				spec.Days |= parsed(item, window.ParseDays)
			}
			if n.IsList() && len(n.YAML().Content) == 0 {
				n.Fail("window.noDays")
			}
		}},
		{"except", textsValue, "Dates on which it does not start, such as 2026-10-01..2026-10-07, or 11-15 for every year.", func(n node) {
			for _, item := range n.Items(maxExcept) {
				spec.Except = append(spec.Except, parsed(item, window.ParseDates))
			}
		}},
	}
}

func schedule(m *yamlcheck.Map, zone *time.Location) *window.Schedule {
	spec := window.Spec{Location: zone}
	scheduleKeys(m, &spec).read(m)
	return compile(m, spec)
}

func compile(m *yamlcheck.Map, spec window.Spec) *window.Schedule {
	if none := (window.Moment{}); spec.Start == none || spec.End == none && spec.Duration == 0 {
		return nil // already reported
	}
	key := times{duration: spec.Duration, zone: spec.Location, days: spec.Days, keda: spec.KEDA}
	key.start, _ = m.Get("start").Text()
	key.end, _ = m.Get("end").Text()
	shareable := len(spec.Except) == 0
	if known, ok := schedules.Get(key); ok && shareable {
		return new(known.(window.Schedule)) // a copy, since Decide tells an edited window by its address
	}
	s, err := window.New(spec)
	if err != nil {
		m.FailWith(err)
	} else if shareable {
		schedules.Add(key, *s)
	}
	return s
}

// schedules lets the windows that have the same times, such as those of one profile, share 300 bytes.
var schedules = lru.New(256)

// times is a window.Spec that has no exceptions, as it is written.
type times struct {
	start, end string
	duration   time.Duration
	zone       *time.Location
	days       window.Days
	keda       bool
}

// parsed returns what parse makes of a scalar, or the zero value if it is absent or wrong.
func parsed[T any](n node, parse func(string) (T, error)) (none T) {
	text, ok := n.Text()
	if !ok {
		return none
	}
	v, err := parse(text)
	if err != nil {
		n.FailWith(err)
		return none
	}
	return v
}

// zones shares one Location among the thousands of policies that name it.
var zones sync.Map

// Location reads an IANA zone name. It returns fallback if there is none.
func Location(n node, fallback *time.Location) *time.Location {
	name, ok := n.Text()
	if !ok {
		return fallback
	}
	if loc, ok := zones.Load(name); ok {
		return loc.(*time.Location)
	}
	loc, err := time.LoadLocation(name)
	if err != nil || name == "Local" {
		n.Reject("time.notAZone")
		return fallback
	}
	zones.Store(name, loc)
	return loc
}
