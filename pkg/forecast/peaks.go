package forecast

import "slices"

const (
	// maxOutliers is how many wrong samples in History a Model can tell from real load. One bad scrape
	// spoils five samples of a rate over 5m, so this covers two.
	maxOutliers = 10
	// outlierFactor is how many times the confirmed peak a sample must be to count as an outlier.
	outlierFactor = 4

	historyDays = int(History / Step / day)
)

// peaks tells a wrong sample from a surge, by how often the load has been near that high. A least-squares
// fit cannot: one sample a million times too high outweighs all the others together.
type peaks struct {
	today  int64 // since 1970
	byDay  [historyDays]top
	recent top // of all those days
}

func (p *peaks) add(minute int64, load float64) {
	if today := minute / day; today != p.today {
		for back := range min(today-p.today, int64(historyDays)) {
			p.byDay[mod(today-back, historyDays)] = top{}
		}
		p.today, p.recent = today, top{}
		for _, loads := range p.byDay {
			for _, load := range loads {
				p.recent.add(load)
			}
		}
	}
	p.byDay[mod(p.today, historyDays)].add(float32(load))
	p.recent.add(float32(load))
}

// isOutlier compares a load with the confirmed peak: the highest that more than maxOutliers samples have reached.
func (p *peaks) isOutlier(load float64) bool { return float32(load)/outlierFactor > p.recent[0] }

// A top keeps the highest loads that it was given, the lowest of them first.
type top [maxOutliers + 1]float32

func (t *top) add(load float32) {
	if load > t[0] {
		t[0] = load
		slices.Sort(t[:])
	}
}
