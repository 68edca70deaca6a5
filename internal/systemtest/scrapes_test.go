package systemtest

import (
	"slices"
	"time"
)

// This file is what the source knows: samples of counters, from which it works out rate() as Prometheus does.
// Nothing tells it a tenant's demand.

const (
	scrapeInterval = 15 * time.Second
	rateRange      = time.Minute
	lateBy         = 30 * time.Second
)

// Faults of the scrapes behind one query, or behind all.
const (
	scrapesFail     faultKind = "is not scraped"
	halfScrapesFail faultKind = "is scraped on only half its pods"
	scrapesAreLate  faultKind = "has its samples come late"
)

var scrapeFaults = []faultKind{scrapesFail, halfScrapesFail, scrapesAreLate}

// counter is one series: of a pod, or of the gateway or the broker in front of the pods.
type counter struct {
	pod     string
	total   float64
	samples []sample // the latest few
	isStale bool     // its last scrape failed, or its pod is gone
	endedAt time.Duration
}

type sample struct {
	at    time.Duration
	value float64
}

// newCounter has risen at a rate since long before the run.
func newCounter(pod string, perSecond float64) *counter {
	c := &counter{pod: pod, total: 1e6 * perSecond}
	for at := -2 * rateRange; at < 0; at += scrapeInterval {
		c.samples = append(c.samples, sample{at, c.total + perSecond*(at+step).Seconds()})
	}
	return c
}

func (c *counter) add(perSecond float64) { c.total += perSecond * step.Seconds() }

func (c *counter) scrape(now time.Duration, succeeds bool) {
	const kept = int(2 * rateRange / scrapeInterval)
	c.isStale = !succeeds
	if succeeds {
		c.samples = append(c.samples[max(0, len(c.samples)-kept):], sample{now, c.total})
	}
}

// between returns the samples after one time, up to another.
func (c *counter) between(after, until time.Duration) []sample {
	samples := c.samples
	for len(samples) > 0 && samples[0].at <= after {
		samples = samples[1:]
	}
	for len(samples) > 0 && samples[len(samples)-1].at > until {
		samples = samples[:len(samples)-1]
	}
	return samples
}

// rate is rate(x[1m]) of the samples that have arrived. It needs two. It extends them to each end of the range if that
// is near, and otherwise by half an interval, so a series that has just begun or stopped reads low.
func (c *counter) rate(now, arrived time.Duration) (perSecond float64, exists bool) {
	samples := c.between(now-rateRange, arrived)
	if len(samples) < 2 {
		return 0, false
	}
	first, last := samples[0], samples[len(samples)-1]
	sampled := last.at - first.at
	interval := sampled / time.Duration(len(samples)-1)
	extension := func(gap time.Duration) time.Duration {
		if gap >= interval*11/10 {
			return interval / 2
		}
		return gap
	}
	covered := sampled + extension(first.at-(now-rateRange)) + extension(now-last.at)
	return (last.value - first.value) * (float64(covered) / float64(sampled)) / rateRange.Seconds(), true
}

// scrape takes a sample of each of a tenant's counters, when one is due.
func (w *world) scrape(t *tenant) {
	if w.steps%int(scrapeInterval/step) != 0 {
		return
	}
	now, query := time.Duration(w.steps)*step, t.loadQuery()
	allFail, halfFail := w.has(scrapesFail, query), w.has(halfScrapesFail, query)
	t.upstream.scrape(now, !allFail)
	for _, c := range t.counters {
		c.isStale = true
	}
	for i, p := range t.pods {
		if p.counter != nil && !p.started.IsZero() {
			p.counter.endedAt = now
			p.counter.scrape(now, !allFail && (!halfFail || i%2 == 0))
		}
	}
	t.counters = slices.DeleteFunc(t.counters, func(c *counter) bool {
		hasPod := func(p *pod) bool { return p.counter == c }
		return c.isStale && now-c.endedAt > 2*rateRange && !slices.ContainsFunc(t.pods, hasPod)
	})
}

// evaluate works out what a tenant's load query and its freshness selector give now.
func (w *world) evaluate(t *tenant, m *metrics) {
	now := time.Duration(w.steps) * step
	arrived := now
	if w.has(scrapesAreLate, t.loadQuery()) {
		arrived -= lateBy
	}
	counters := []*counter{t.upstream}
	if t.countsItself() {
		counters = t.counters
	}
	for _, c := range counters {
		if !c.isStale && len(c.samples) > 0 {
			m.series++
		}
		rate, exists := c.rate(now, arrived)
		if !exists {
			continue
		}
		m.hasLoad = true
		m.load += rate
		if t.kind == cpu {
			m.usage = append(m.usage, podUsage{c.pod, rate})
		}
	}
	m.newest = arrived.Truncate(scrapeInterval)
}
