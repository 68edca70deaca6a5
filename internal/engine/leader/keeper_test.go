package leader

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func record(key, data string) Record { return Record{Key: key, Data: []byte(data)} }

// fleet returns records of a size that hardly compress.
func fleet(namespace string, objects, size int) []Record {
	random, data := rand.NewChaCha8([32]byte{}), make([]byte, size*3/4)
	records := make([]Record, objects)
	for i := range records {
		_, _ = random.Read(data)
		records[i] = record(fmt.Sprintf("%s/%05d", namespace, i), `"`+base64.StdEncoding.EncodeToString(data)+`"`)
	}
	return records
}

func zipped(text string) []byte {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = w.Write([]byte(text))
	w.Close()
	return b.Bytes()
}

func partAt(t testing.TB, saved time.Time, records ...Record) []byte {
	part, err := encodePart(records, saved)
	if err != nil {
		t.Fatal(err)
	}
	return part
}

func TestAReplicaLeadsOnlyWithTheStateOfItsTerm(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGroup(t, "a")
		a := g.nodes["a"]
		step := func(s View, atOnce, later Role) {
			t.Helper()
			a.leaseView.Store(&s)
			first := a.Role()
			if pass(watchPeriod); first != atOnce || a.Role() != later {
				t.Errorf("%+v: role %d and then %d, want %d and %d", s, first, a.Role(), atOnce, later)
			}
		}
		step(View{Disabled: true}, Sole, Sole)
		step(View{Leader: "b"}, Standby, Standby)
		step(View{Term: 1}, Standby, Leader)
		step(View{Term: 1, CutOff: true}, Leader, Leader)
		step(View{Term: 2}, Standby, Leader)
		step(View{CutOff: true}, CutOff, CutOff)
	})
}

func TestASuccessorResumesTheState(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGroup(t, "a", "b", "c")
		g.nodes["a"].memory.Resume([]Record{record("shop/stale", "0")})
		a := g.elect("a")
		a.wantLog(t, "there is no saved state")
		if got := a.memory.String(); got != "" {
			t.Errorf("the first leader kept %s", got)
		}

		a.memory.Resume([]Record{record("shop/cart", `{"a":"<1>"}`)})
		pass(a.period)
		a.memory.Resume([]Record{record("shop/cart", `"lost in the crash"`)})
		b := g.elect("b")
		if got := b.memory.String(); got != `shop/cart={"a":"<1>"}` {
			t.Errorf("after a crash: %s", got)
		}

		b.memory.Resume([]Record{record("shop/cart", "2")})
		b.stop()
		stopped := time.Now()
		if b.Role() == Leader {
			t.Error("a replica leads after its last save")
		}
		pass(5 * time.Minute)
		if c := g.elect("c"); c.memory.String() != "shop/cart=2" || !c.memory.Records()[0].Saved.Equal(stopped) {
			t.Errorf("after a clean stop at %s: %+v", stopped, c.memory.Records())
		}
	})
}

func TestOnlyPartsThatChangedOrAreDueAreWritten(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGroup(t, "a")
		a := g.elect("a")
		g.store.written()
		next := func(why string, want ...int) {
			t.Helper()
			pass(a.period)
			if got := g.store.written(); !slices.Equal(got, want) {
				t.Errorf("%s: wrote parts %v, want %v", why, got, want)
			}
		}
		records := fleet("shop", 1500, 1000)
		a.memory.Resume(records)
		next("new objects", 0, 1, 2)
		next("no change")
		next("no change")
		next("30s later", 0, 1, 2)
		a.memory.Resume(records[1:])
		next("the first object is deleted", 0)
		a.memory.Resume(records[1:10])
		next("most are deleted", 0, 1, 2)
		if parts, _ := g.store.Load(t.Context()); len(parts[1])+len(parts[2]) > 0 {
			t.Error("parts with no records were not emptied")
		}
		next("no change")
		next("no change")
		next("30s later", 0)
	})
}

func TestAFailedSaveIsTriedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGroup(t, "a", "b")
		a := g.elect("a")
		g.store.hook(func() error { return errors.New("forbidden") })
		a.memory.Resume([]Record{record("shop/cart", "1")})
		pass(time.Minute)
		if n := strings.Count(a.logged.String(), "cannot save the state"); n != 1 {
			t.Errorf("the failure was logged %d times", n)
		}
		g.store.before.Store(nil)
		pass(a.period)
		a.wantLog(t, "being saved again")
		if got := g.elect("b").memory.String(); got != "shop/cart=1" {
			t.Errorf("resumed %q", got)
		}
	})
}

func TestADeposedLeaderWritesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGroup(t, "a")
		a := g.elect("a")
		g.store.written()
		a.memory.Resume(fleet("shop", 1500, 1000))
		g.store.hook(func() error { // it is deposed during a write, which the store refuses
			a.leaseView.Store(new(View))
			g.store.before.Store(nil)
			return errors.New("conflict")
		})
		pass(time.Minute)
		a.stop()
		if got := g.store.written(); len(got) > 0 {
			t.Errorf("wrote parts %v", got)
		}
	})
}

func TestAFailedLoad(t *testing.T) {
	for failures, want := range map[int]string{loadTries - 1: "shop/cart=1", loadTries: ""} {
		synctest.Test(t, func(t *testing.T) {
			g := newGroup(t, "a")
			g.store.parts[0] = partAt(t, time.Now(), record("shop/cart", "1"))
			left := failures
			g.store.hook(func() error {
				if left--; left >= 0 {
					return errors.New("too many requests")
				}
				return nil
			})
			if a := g.elect("a"); a.Role() != Leader || a.memory.String() != want {
				t.Errorf("after %d failures: role %d with %q, want the leader with %q", failures, a.Role(), &a.memory, want)
			}
		})
	}
}

func TestAnUnusablePartIsIgnored(t *testing.T) {
	const start = `{"version":1,"saved":"2000-01-01T00:00:00Z"}` + "\n" // when synctest's clock starts
	began, pay := time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC), record("shop/pay", "1")
	whole := partAt(t, began, pay)
	for name, c := range map[string]struct {
		part   []byte
		reason string
	}{
		"not gzip":        {[]byte("edited by hand"), "corrupt"},
		"cut short":       {whole[:len(whole)-4], "corrupt"},
		"no version":      {zipped(`{}`), "no version 0"},
		"a broken record": {zipped(start + `{"key":"shop/pay","data":1}{"key"`), "corrupt"},
		"no data":         {zipped(start + `{"key":"shop/pay"}`), "no key or no data"},
		"a bomb":          {zipped(start + strings.Repeat(" ", maxDecodedBytes)), "more than 4 MiB"},
		"a later version": {zipped(`{"version":2,"saved":17} anything`), "version 2, from a later headroom"},
		"too old":         {partAt(t, began.Add(-maxAge), pay), "too old"},
		"from the future": {partAt(t, began.Add(time.Minute), pay), "in the future"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				g := newGroup(t, "a")
				g.store.parts[0], g.store.parts[1] = partAt(t, began, record("shop/cart", "1")), c.part
				a := g.elect("a")
				a.wantLog(t, c.reason)
				if parts, _ := g.store.Load(t.Context()); a.memory.String() != "shop/cart=1" || len(parts[1]) > 0 {
					t.Errorf("resumed %q, and left %d bytes in the unusable part", &a.memory, len(parts[1]))
				}
			})
		})
	}
}

func TestTheNewestOfTwoRecordsWins(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGroup(t, "a")
		g.store.parts[0] = partAt(t, time.Now().Add(-time.Minute), record("x/1", `"old"`), record("x/3", `"only"`))
		g.store.parts[1] = partAt(t, time.Now().Add(3*time.Second), record("x/1", `"new"`), record("x/2", `"new"`)) // a clock that is a little ahead
		g.store.parts[2] = partAt(t, time.Now().Add(-time.Minute), record("x/2", `"old"`))
		m := &g.elect("a").memory
		if m.String() != `x/1="new" x/2="new" x/3="only"` || m.Records()[0].Saved.After(time.Now()) {
			t.Errorf("resumed %s, saved at %s", m, m.Records()[0].Saved)
		}
	})
}

func TestOneTenantCannotPushOutAnother(t *testing.T) {
	small := fleet("z", 1000, 1000)
	records := slices.Concat(fleet("huge", 1, 2<<20), fleet("many", 300, 120<<10), small)
	var l layout
	for range 2 { // the second time, records have grown in their parts
		kept, dropped := trim(records)
		if dropped[0] != "huge/00000" || !reflect.DeepEqual(kept[len(kept)-len(small):], small) {
			t.Fatalf("dropped %v", dropped)
		}
		var parts [MaxParts][]Record
		parts, l = l.place(kept)
		placed := 0
		for i, part := range parts {
			size := 0
			for _, r := range part {
				size += r.size()
			}
			if placed += len(part); size > maxPartBytes {
				t.Errorf("part %d has %d bytes", i, size)
			}
		}
		if placed != len(kept) {
			t.Errorf("placed %d of %d records", placed, len(kept))
		}
		copy(small, fleet("z", 1000, 4000))
		copy(records[len(records)-len(small):], small)
	}
	if size := len(partAt(t, time.Now(), fleet("many", 6, maxRecordBytes)...)); size > 800<<10 {
		t.Errorf("the fullest part takes %d bytes", size)
	}
}

func FuzzDecodePart(f *testing.F) {
	now := time.Date(2026, 11, 11, 0, 0, 0, 0, time.UTC)
	f.Add(`{"version":1,"saved":"2026-11-11T00:00:00Z"}` + "\n" + `{"key":"shop/cart","data":{"a":[1, "<"]}}`)
	f.Add(`{"version":2}`)
	f.Add(string(partAt(f, now, record("shop/cart", "1"))))
	f.Fuzz(func(t *testing.T, text string) {
		for _, part := range [][]byte{[]byte(text), zipped(text)} {
			records, err := decodePart(part, now)
			if err != nil {
				continue
			}
			again, err := decodePart(partAt(t, now, records...), now)
			if err != nil || !slices.EqualFunc(records, again, func(a, b Record) bool { return a.Key == b.Key }) {
				t.Errorf("loaded %v, but after saving that: %v, %v", records, again, err)
			}
		}
	})
}
