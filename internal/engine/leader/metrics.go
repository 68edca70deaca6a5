package leader

import "github.com/prometheus/client_golang/prometheus"

var (
	leaderDesc   = prometheus.NewDesc("headroom_leader", "1 while this replica is the elected leader.", nil, nil)
	electionDesc = prometheus.NewDesc("headroom_election_enabled",
		"1 while this replica takes part in an election.", nil, nil)
)

type counters struct {
	forwarded                 *prometheus.CounterVec
	answered, failed, skipped prometheus.Counter

	saves           *prometheus.CounterVec
	saved, notSaved prometheus.Counter
	bytes           prometheus.Counter
}

func newCounters() counters {
	forwarded := prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "headroom_forwarded_calls_total",
		Help: "Calls to a standby: answered by the leader (ok), " +
			"or by the standby after a try (failed) or with no leader to try (no_leader).",
	}, []string{"result"})
	saves := prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "headroom_state_saves_total",
		Help: "Writes of one part of the leader's state, by result: ok or failed.",
	}, []string{"result"})
	return counters{
		forwarded: forwarded,
		answered:  forwarded.WithLabelValues("ok"),
		failed:    forwarded.WithLabelValues("failed"),
		skipped:   forwarded.WithLabelValues("no_leader"),

		saves:    saves,
		saved:    saves.WithLabelValues("ok"),
		notSaved: saves.WithLabelValues("failed"),
		bytes: prometheus.NewCounter(prometheus.CounterOpts{
			Name: "headroom_state_written_bytes_total",
			Help: "Compressed bytes of the leader's state that were written.",
		}),
	}
}

// Describe implements [prometheus.Collector].
func (r *Replica) Describe(out chan<- *prometheus.Desc) { prometheus.DescribeByCollect(r, out) }

// Collect implements [prometheus.Collector].
func (r *Replica) Collect(out chan<- prometheus.Metric) {
	role := r.Role()
	out <- flag(leaderDesc, role == Leader)
	out <- flag(electionDesc, role != Sole)
	r.counters.forwarded.Collect(out)
	r.counters.saves.Collect(out)
	r.counters.bytes.Collect(out)
}

func flag(desc *prometheus.Desc, set bool) prometheus.Metric {
	if set {
		return prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, 1)
	}
	return prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, 0)
}
