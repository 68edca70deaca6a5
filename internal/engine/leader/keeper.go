package leader

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"time"
)

const (
	// refreshPeriod is how often a part is written though it has not changed. Its time tells a successor
	// until when the records were true.
	refreshPeriod = 30 * time.Second
	// storeTimeout limits one load, one write, and the whole of the last save.
	storeTimeout = 5 * time.Second
	loadTries    = 3
	loadPause    = 500 * time.Millisecond
)

// keeper loads and saves the state through one term.
type keeper struct {
	store        Store
	leads        func() bool
	refreshEvery int // saves
	log          *slog.Logger
	counters     *counters

	layout  layout
	parts   [MaxParts]stored
	failing bool // the last save failed
	dropped int  // records that the last save left out
}

// stored is what is known of a part in the Store.
type stored struct {
	used      bool              // it may contain records
	digest    [sha256.Size]byte // of its records; zero if they are not known
	savesLeft int               // until it is written again in any case
}

// load returns the newest usable record of each key, in order.
func (k *keeper) load(ctx context.Context) []Record {
	parts, err := k.fetch(ctx)
	if err != nil {
		k.log.Warn("cannot load the saved state, so this leader starts with no history", "error", err)
		return nil
	}
	type found struct {
		Record
		part int
	}
	var all []found
	for i, part := range parts[:min(len(parts), MaxParts)] {
		if len(part) == 0 {
			continue
		}
		k.parts[i].used = true
		records, err := decodePart(part, time.Now())
		if err != nil {
			k.log.Warn("ignoring a part of the saved state", "part", i, "reason", err)
		}
		for _, r := range records {
			all = append(all, found{r, i})
		}
	}
	if !slices.ContainsFunc(k.parts[:], func(s stored) bool { return s.used }) {
		k.log.Info("there is no saved state, so this leader starts with no history")
	}
	slices.SortStableFunc(all, func(a, b found) int {
		return cmp.Or(cmp.Compare(a.Key, b.Key), b.Saved.Compare(a.Saved))
	})
	all = slices.CompactFunc(all, func(a, b found) bool { return a.Key == b.Key })

	records := make([]Record, len(all))
	k.layout = make(layout, len(all))
	for i, f := range all {
		records[i] = f.Record
		k.layout[f.Key] = f.part
	}
	return records
}

// fetch gives up soon, because nothing scales down until it returns.
func (k *keeper) fetch(ctx context.Context) ([][]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	for try := 1; ; try++ {
		parts, err := k.store.Load(ctx)
		if err == nil || try == loadTries {
			return parts, err
		}
		select {
		case <-ctx.Done():
			return nil, err
		case <-time.After(loadPause):
		}
	}
}

// save writes each part that has changed or is due.
func (k *keeper) save(ctx context.Context, records []Record) {
	records, dropped := trim(records)
	if len(dropped) > 0 && len(dropped) != k.dropped {
		k.log.Warn("some objects' state is too large to save, so they will lose their history at a failover; "+
			"give them fewer triggers or shorter policies",
			"objects", len(dropped), "first", dropped[0])
	}
	k.dropped = len(dropped)

	var parts [MaxParts][]Record
	parts, k.layout = k.layout.place(records)
	for i := range k.parts {
		k.parts[i].savesLeft--
	}
	var err error
	for i := 0; i < MaxParts && err == nil; i++ { // after one failure, the others would only time out in turn
		err = k.savePart(ctx, i, parts[i])
	}
	switch {
	case err != nil && !k.failing && !errors.Is(ctx.Err(), context.Canceled): // if it was, the last save follows
		k.log.Warn("cannot save the state, so the next leader may start with no history", "error", err)
		k.failing = true
	case err == nil && k.failing && k.leads():
		k.log.Info("the state is being saved again")
		k.failing = false
	}
}

// saveLast writes every part, although ctx has ended.
func (k *keeper) saveLast(ctx context.Context, records []Record) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), storeTimeout)
	defer cancel()
	for i := range k.parts {
		k.parts[i].savesLeft = 0
	}
	k.save(ctx, records)
}

func (k *keeper) savePart(ctx context.Context, part int, records []Record) error {
	was := k.parts[part]
	// Part 0 is written even with no records, so that missing rights show before they matter.
	if len(records) == 0 && part > 0 {
		if !was.used {
			return nil
		}
		return k.replace(ctx, part, nil, stored{})
	}
	next := stored{used: true, digest: digest(records), savesLeft: k.refreshEvery}
	if next.digest == was.digest && was.savesLeft > 0 {
		return nil
	}
	data, err := encodePart(records, time.Now())
	if err != nil {
		return err
	}
	return k.replace(ctx, part, data, next)
}

// replace writes a part while this replica leads, and notes what the Store then has.
func (k *keeper) replace(ctx context.Context, part int, data []byte, next stored) error {
	k.parts[part] = stored{used: true} // a write that fails may still have been applied
	var err error
	for range 2 { // the Store refuses the first write after someone else's
		if !k.leads() {
			break
		}
		err = k.write(ctx, part, data)
		if err == nil {
			k.parts[part] = next
			k.counters.saved.Inc()
			k.counters.bytes.Add(float64(len(data)))
			return nil
		}
	}
	if err != nil {
		k.counters.notSaved.Inc()
	}
	return err
}

func (k *keeper) write(ctx context.Context, part int, data []byte) error {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	return k.store.Save(ctx, part, data)
}

func digest(records []Record) (sum [sha256.Size]byte) {
	h := sha256.New()
	for _, r := range records {
		fmt.Fprintln(h, len(r.Key), len(r.Data))
		_, _ = io.WriteString(h, r.Key) // a hash never fails
		h.Write(r.Data)
	}
	h.Sum(sum[:0])
	return sum
}
