package window_test

import (
	"hash/maphash"
	"testing"
	"time"

	"github.com/headroom/headroom/pkg/window"
)

func TestAHashTellsSchedulesApart(t *testing.T) {
	moment := func(text string) window.Moment {
		m, err := window.ParseMoment(text)
		if err != nil {
			t.Fatal(err)
		}
		return m
	}
	except := func(text string) []window.Dates {
		d, err := window.ParseDates(text)
		if err != nil {
			t.Fatal(err)
		}
		return []window.Dates{d}
	}
	seed := maphash.MakeSeed()
	hashOf := func(change func(*window.Spec)) uint64 {
		spec := window.Spec{Start: moment("9:00"), End: moment("17:00")}
		change(&spec)
		s, err := window.New(spec)
		if err != nil {
			t.Fatal(err)
		}
		return s.Hash(seed)
	}
	seen := map[uint64]string{}
	for name, change := range map[string]func(*window.Spec){
		"daily":         func(*window.Spec) {},
		"a later start": func(s *window.Spec) { s.Start = moment("9:30") },
		"a later end":   func(s *window.Spec) { s.End = moment("17:30") },
		"once":          func(s *window.Spec) { s.Start = moment("2026-11-11 09:00") },
		"another zone":  func(s *window.Spec) { s.Location = time.FixedZone("east", 3600) },
		"on Mondays":    func(s *window.Spec) { s.Days = 1 << time.Monday },
		"but one day":   func(s *window.Spec) { s.Except = except("2026-12-25") },
		"but each year": func(s *window.Spec) { s.Except = except("12-25") },
	} {
		hash := hashOf(change)
		if hashOf(change) != hash {
			t.Errorf("%s: parsed again, it has another hash", name)
		}
		if seen[hash] != "" {
			t.Errorf("%s has the same hash as %s", name, seen[hash])
		}
		seen[hash] = name
	}
}
