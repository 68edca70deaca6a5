package decide

import (
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/headroom/headroom/pkg/policy"
)

// The types in this file are a stored format. A field may be added, but none renamed or given another meaning.
// They leave out whatever changes at every decision, so that a memory is saved only when something has happened.

type savedMemory struct {
	Replicas int           `json:"replicas,omitzero"`
	Serving  int           `json:"serving,omitzero"`
	Shrunk   unixTime      `json:"shrunk,omitzero"`
	Unready  unixTime      `json:"unready,omitzero"`
	Idle     unixTime      `json:"idle,omitzero"`
	Doubted  unixTime      `json:"doubted,omitzero"`
	Highs    *savedPeak    `json:"highs,omitzero"`
	Lows     *savedPeak    `json:"lows,omitzero"`
	Given    *savedPeak    `json:"given,omitzero"`
	Signals  []savedSignal `json:"signals,omitempty"`
	Budgets  []savedBudget `json:"budgets,omitempty"`
	Floors   []savedFloor  `json:"floors,omitempty"`
}

type savedPeak struct {
	Span    time.Duration `json:"span"`
	Current int           `json:"current"`
	Past    [][2]int64    `json:"past,omitempty"` // each a value, and until when it lasted
}

type savedSignal struct {
	Name  string       `json:"name"`
	Load  savedPlateau `json:"load,omitzero"`
	Base  int          `json:"base,omitzero"`
	Guard struct {
		Base     int           `json:"base"`
		Replicas int           `json:"replicas"`
		Since    unixTime      `json:"since"`
		Wait     time.Duration `json:"wait"`
	} `json:"guard,omitzero"`
	Climb struct {
		Began unixTime `json:"began"`
		From  int      `json:"from"`
		Level float64  `json:"level"`
	} `json:"climb,omitzero"`
	Stall struct {
		Length time.Duration `json:"length"`
		Seen   unixTime      `json:"seen"`
	} `json:"stall,omitzero"`
}

type savedBudget struct {
	Name       string             `json:"name"`
	Figures    map[string]float64 `json:"figures,omitempty"`
	Cost       savedPlateau       `json:"cost,omitzero"`
	Scarcity   savedPlateau       `json:"scarcity,omitzero"`
	Correction float64            `json:"correction,omitzero"`
}

type savedPlateau struct {
	Top    float64  `json:"top"`
	Turned unixTime `json:"turned"`
}

type savedFloor struct {
	Name   string   `json:"name"`
	Start  unixTime `json:"start"`
	Opened unixTime `json:"opened"`
}

// unixTime is in milliseconds, and 0 for the zero time.
type unixTime int64

func unix(t time.Time) unixTime {
	if t.IsZero() {
		return 0
	}
	return unixTime(t.UnixMilli())
}

func (u unixTime) time() time.Time {
	if u == 0 {
		return time.Time{}
	}
	return time.UnixMilli(int64(u))
}

// Save returns what another replica of headroom needs to go on from this memory, as JSON for [RestoreMemory].
func (m Memory) Save() []byte { return m.copy().save() }

func (m memory) save() []byte {
	saved := savedMemory{
		Replicas: m.replicas, Serving: m.serving, Idle: unix(m.idle), Doubted: unix(m.doubted), Shrunk: unix(m.shrunk), Unready: unix(m.unready),
		Highs: m.highs.save(), Lows: m.lows.save(), Given: m.given.save(),
	}
	for _, s := range m.signals {
		out, e := savedSignal{Load: s.load.save(m.last)}, s.past()
		out.Guard.Base, out.Guard.Replicas, out.Guard.Since, out.Guard.Wait = e.guard.base, e.guard.replicas, unix(e.guard.since), e.guard.wait
		out.Climb.Began, out.Climb.From, out.Climb.Level = unix(e.climb.began), e.climb.from, e.climb.level
		out.Stall.Length, out.Stall.Seen = e.stall.length, unix(e.stall.seen)
		if out.Base = e.base; out != (savedSignal{}) {
			out.Name = s.name
			saved.Signals = append(saved.Signals, out)
		}
	}
	for _, b := range m.budgets {
		out := savedBudget{Name: b.name, Figures: map[string]float64{}, Cost: b.cost.save(m.last), Scarcity: b.scarcity.save(m.last)}
		for _, f := range b.figures {
			out.Figures[f.name] = f.value
		}
		if b.loop != nil {
			out.Correction = b.loop.correction
		}
		saved.Budgets = append(saved.Budgets, out)
	}
	for _, w := range m.windows {
		if !w.opened.IsZero() {
			saved.Floors = append(saved.Floors, savedFloor{w.name, unix(w.span.Start), unix(w.opened)})
		}
	}
	data, _ := json.Marshal(saved) // fails only for NaN or infinity, which no usable reading is
	return data
}

// RestoreMemory reads what [Memory.Save] returned at a time.
func RestoreMemory(data []byte, at time.Time) (Memory, error) {
	var saved savedMemory
	if err := json.Unmarshal(data, &saved); err != nil {
		return Memory{}, err
	}
	counts := []int{saved.Replicas, saved.Serving}
	m := memory{
		last: at, interrupted: true, replicas: saved.Replicas, serving: saved.Serving,
		idle: saved.Idle.time(), doubted: saved.Doubted.time(), shrunk: saved.Shrunk.time(), unready: saved.Unready.time(),
		highs: saved.Highs.restore(+1, &counts), lows: saved.Lows.restore(-1, &counts), given: saved.Given.restore(+1, &counts),
	}
	for _, s := range saved.Signals {
		counts = append(counts, s.Guard.Base, s.Guard.Replicas, s.Climb.From, s.Base)
		restored := signalMemory{name: s.Name, load: s.Load.restore()}
		restored.keep(episodes{
			guard: guard{base: s.Guard.Base, replicas: s.Guard.Replicas, since: s.Guard.Since.time(), wait: s.Guard.Wait},
			climb: climb{began: s.Climb.Began.time(), from: s.Climb.From, level: s.Climb.Level},
			stall: stall{length: s.Stall.Length, seen: s.Stall.Seen.time()},
			base:  s.Base,
		})
		m.signals = append(m.signals, restored)
	}
	for _, b := range saved.Budgets {
		restored := budgetMemory{name: b.Name, cost: b.Cost.restore(), scarcity: b.Scarcity.restore()}
		for name, value := range b.Figures {
			if value < 0 {
				return Memory{}, errors.New("a budget's figure is negative")
			}
			restored.figures = append(restored.figures, figure{name: name, value: value})
		}
		if b.Correction >= 1 {
			restored.loop = &loop{feedback: feedback{correction: min(b.Correction, mostCorrected)}}
		}
		m.budgets = append(m.budgets, restored)
	}
	for _, f := range saved.Floors {
		note := windowNote{name: f.Name, opened: f.Opened.time()}
		note.span.Start = f.Start.time()
		m.windows = append(m.windows, note)
	}
	if slices.Min(counts) < 0 || slices.Max(counts) > policy.MaxReplicas+1 {
		return Memory{}, errors.New("a count is out of range")
	}
	return Memory{&m}, nil
}

// save keeps at most 32 past values. Each that it leaves out is covered by a higher one that lasts longer.
func (p peak) save() *savedPeak {
	const most = 32
	if p.span == 0 {
		return nil
	}
	saved, past := &savedPeak{Span: p.span, Current: p.current}, p.past
	if len(past) > 0 && past[0].value == unknownHigh {
		saved.Past, past = append(saved.Past, [2]int64{unknownHigh, past[0].until.UnixMilli()}), past[1:]
	}
	for group := range slices.Chunk(past, len(past)/most+1) {
		saved.Past = append(saved.Past, [2]int64{int64(group[0].value), group[len(group)-1].until.UnixMilli()})
	}
	return saved
}

// restore adds the counts that it reads, which are stored with this sign, to those that are to be checked.
func (s *savedPeak) restore(sign int, counts *[]int) peak {
	if s == nil {
		return peak{}
	}
	p := peak{span: s.Span, current: s.Current}
	*counts = append(*counts, sign*p.current)
	for _, past := range s.Past {
		p.past = append(p.past, pastValue{int(past[0]), time.UnixMilli(past[1])})
		*counts = append(*counts, sign*int(past[0]))
	}
	return p
}

func (p plateau) save(now time.Time) savedPlateau {
	if now.Sub(p.turned).Abs() > noisyFor {
		return savedPlateau{}
	}
	return savedPlateau{p.top, unix(p.turned.Truncate(5 * time.Minute))}
}

func (s savedPlateau) restore() plateau {
	return plateau{top: s.Top, mean: s.Top, last: s.Top, turned: s.Turned.time()}
}
