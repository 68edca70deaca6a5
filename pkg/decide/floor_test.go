package decide_test

import (
	"testing"
	"time"
)

func TestAMultipleIsOfTheUsualPeakWhateverTheLoad(t *testing.T) {
	l := newTimeline(t, `
signals: [{name: qps, total: q, perReplica: 100, headroom: 20%}]
windows: [{name: sale, start: "12:10", end: "12:30", expect: 2.5x, lead: 0s}]`, 25)
	l.set("qps", 2000)
	l.set("qps.usual", 1600)
	l.expect(10*time.Minute, 25)
	l.expect(time.Minute, 50)
	l.wantSaid("2.5 times the usual peak of qps, which is 1,600")
	l.set("qps", 3900)
	l.expect(10*time.Minute, 50)
}

func TestAnUnknownUsualPeakWarnsAheadAndThenHolds(t *testing.T) {
	l := newTimeline(t, atOnce+`
signals: [{name: qps, total: q, perReplica: 100}]
windows: [{name: sale, start: "12:10", end: "12:30", expect: 8x, lead: 0s, rampDown: 10m}]`, 30)
	l.set("qps", 3000)
	l.set("qps.usual", -1)
	l.expect(10*time.Minute, 30)
	l.wantSaid("window sale cannot be sized")
	l.set("qps", 500)
	l.expect(30*time.Minute, 30)
	l.expect(time.Minute, 5)
}

func TestABacklogsFloorIsForItsArrivalsAndWithinItsPartitions(t *testing.T) {
	for partitions, want := range map[float64]int{100: 20, 12: 12} {
		l := newTimeline(t, `
signals: [{name: orders, backlog: 0, arrivalRate: q, perReplica: 100, drainWithin: 10m, partitions: p}]
windows: [{name: sale, start: "11:00", end: "13:00", expect: {orders: 8x}}]`, 10)
		l.set("orders.arrivalRate", 100)
		l.set("orders.partitions", partitions)
		l.set("orders.usual", 250)
		l.expect(time.Minute, want)
	}
}

func TestAFloorRampsDownAfterItsEndEvenThroughARestart(t *testing.T) {
	l := newTimeline(t, `windows: [{name: sale, start: "11:00", end: "12:05", min: 4, rampDown: 20m}]`, 4)
	l.expect(10*time.Minute, 4)
	l.expect(5*time.Minute, 3)
	l.restartScaler()
	l.expect(15*time.Minute, 2, 1)
}
