package decode

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/config/yamlcheck"
	"github.com/headroom/headroom/pkg/policy"
	"github.com/headroom/headroom/pkg/window"
)

// The keys of KEDA's prometheus and cron triggers that may be used in place of a policy.
var (
	prometheusKeys = []string{"query", "threshold", "activationThreshold", "ignoreNullValues", "serverAddress", "metricName"}
	cronKeys       = []string{"timezone", "start", "end", "desiredReplicas"}
)

// connectionKeys are for KEDA, which passes them on with the rest.
var connectionKeys = []string{"scalerAddress", "enableTLS", "unsafeSsl"}

// sourceKeys pairs the other keys of KEDA's prometheus trigger with the source setting that replaces each.
var sourceKeys = [][2]string{
	{"authModes", "http.basic_auth, http.authorization or http.tls_config"},
	{"awsRegion", "sigv4"},
	{"cortexOrgID", "http.http_headers"},
	{"customHeaders", "http.http_headers"},
	{"namespace", "params"},
	{"queryParameters", "params"},
	{"timeout", "timeout"},
}

// KnowsKeys reports whether headroom takes, or has advice on, every key of a trigger that has no policy.
func KnowsKeys(metadata map[string]string) bool {
	known := slices.Concat(connectionKeys, prometheusKeys, cronKeys, []string{"shadow"})
	for _, pair := range sourceKeys {
		known = append(known, pair[0])
	}
	for key := range metadata {
		if !slices.Contains(known, key) {
			return false
		}
	}
	return true
}

func (d *decoder) refuseSourceKeys(m *yamlcheck.Map) {
	for _, pair := range sourceKeys {
		if key, setting := pair[0], pair[1]; slices.Contains(m.Keys(), key) {
			m.Get(key).Fail("policy.sourceKey", setting)
		}
	}
}

func (d *decoder) kedaKeys(m *yamlcheck.Map) {
	anyOf := func(keys []string) (found bool) {
		for _, key := range keys {
			found = m.Get(key).Present() || found
		}
		return found
	}
	prometheus, cron := anyOf(prometheusKeys), anyOf(cronKeys)
	if prometheus {
		d.prometheusTrigger(m)
	}
	if cron {
		d.cronTrigger(m)
	}
	if !prometheus && !cron {
		m.Lack("policy.missing")
	}
}

func (d *decoder) prometheusTrigger(m *yamlcheck.Map) {
	const name = "prometheus"
	query := m.Get("query").Need("give.query")
	q := newQuery()
	q.Expr = d.expression(query)
	q.ZeroOnEmpty = !m.Get("ignoreNullValues").Present() || m.Get("ignoreNullValues").Bool()

	source, place := d.platform.defaultSource(), query
	if address, ok := m.Get("serverAddress").Text(); ok {
		place = m.Get("serverAddress")
		if source = d.platform.SourceAt(address); source == nil {
			place.Fail("policy.unknownAddress")
		}
	}
	d.useSource(place, q, source)

	threshold, _ := m.Get("threshold").Need("give.load").Positive()
	s := policy.Signal{
		Name:       name,
		Kind:       policy.Total,
		Main:       d.add(policy.Input{Name: name, Query: q, Forgives: math.Inf(1)}),
		PerReplica: d.add(policy.Input{Name: name + ".perReplica", Range: policy.Positive, Value: threshold}),
	}
	if above, ok := m.Get("activationThreshold").Number(); ok {
		s.ActiveAbove = &above
	}
	d.policy.Signals = append(d.policy.Signals, s)
}

func (d *decoder) cronTrigger(m *yamlcheck.Map) {
	w := policy.Window{Name: "cron", Lead: new(time.Duration)}
	w.Min, _ = m.Get("desiredReplicas").Need("give.count").Int(0, policy.MaxReplicas)
	w.Schedule = compile(m, window.Spec{
		Location: Location(m.Get("timezone"), d.platform.Location),
		Start:    parsed(m.Get("start").Need("give.start"), window.ParseKEDAMoment),
		End:      parsed(m.Get("end").Need("give.cron"), window.ParseKEDAMoment),
	})
	d.policy.Windows = append(d.policy.Windows, w)
}

// SourceAt returns the source with this URL, or nil.
func (p *Platform) SourceAt(url string) *Source {
	for i, s := range p.Sources {
		if strings.TrimRight(s.URL, "/") == strings.TrimRight(url, "/") {
			return &p.Sources[i]
		}
	}
	return nil
}
