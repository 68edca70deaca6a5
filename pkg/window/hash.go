package window

import (
	"hash/maphash"
	"time"
)

// Hash is the same for Schedules that were made from the same Spec, even if it was parsed twice.
func (s *Schedule) Hash(seed maphash.Seed) uint64 {
	var h maphash.Hash
	h.SetSeed(seed)
	s.spec.Start.writeTo(&h)
	s.spec.End.writeTo(&h)
	maphash.WriteComparable(&h, s.spec.Duration)
	maphash.WriteComparable(&h, s.spec.Location.String())
	maphash.WriteComparable(&h, s.spec.Days)
	maphash.WriteComparable(&h, s.spec.KEDA)
	for _, dates := range s.spec.Except {
		maphash.WriteComparable(&h, dates)
	}
	if s.yearly != nil {
		maphash.WriteComparable(&h, *s.yearly)
	}
	return h.Sum64()
}

func (m Moment) writeTo(h *maphash.Hash) {
	if m.recurs == nil {
		maphash.WriteComparable(h, m.instant(time.UTC).Unix())
		return
	}
	maphash.WriteComparable(h, *m.recurs)
}
