package decode

import (
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/strict"
	"github.com/headroom/headroom/pkg/policy"
)

// add gives an input its place among the policy's readings.
func (d *decoder) add(in policy.Input) *policy.Input {
	in.Index = len(d.policy.Inputs)
	d.policy.Inputs = append(d.policy.Inputs, &in)
	return &in
}

func newQuery() *policy.Query {
	return &policy.Query{KeepLastFor: 2 * time.Minute, MaxAge: 2 * time.Minute}
}

// numberLike matches what was meant as a number and must not be sent as a query: 1,500 and 4k and 500/s.
var numberLike = regexp.MustCompile(`(?i)^([+-]?[\d.][\d.,_' ]*(e[+-]?\d+)?[a-z%％]*(/[a-z]+)?|[+-]?\.?(inf|nan)|true|false)$`)

// input reads a number, a PromQL string or the long form. It returns nil for an absent value.
func (d *decoder) input(n strict.Node, name string, r policy.Range) *policy.Input {
	if !n.Present() {
		return nil
	}
	in, sound := policy.Input{Name: name, Range: r}, d.problems.Watch()
	switch {
	case n.IsMap():
		in.Query = d.longForm(n, r)
	case numberLike.MatchString(strings.TrimSpace(n.YAML().Value)):
		in.Value = number(n, r)
	default:
		in.Query = newQuery()
		in.Query.Expr = expression(n)
		in.Query.ZeroOnEmpty = r == policy.Share
		d.useSource(n, in.Query, d.platform.defaultSource())
	}
	if !sound() {
		in.Query, in.Value = nil, math.NaN() // what is salvaged from a broken policy must not run a refused query
	}
	return d.add(in)
}

func number(n strict.Node, r policy.Range) float64 {
	read := n.Number
	switch r {
	case policy.Positive:
		read = n.Positive
	case policy.Share:
		read = n.Share
	case policy.NotNegative:
	}
	v, _ := read()
	return v
}

func expression(n strict.Node) string {
	text, _ := n.Text()
	if len(text) > maxQueryBytes {
		n.Fail("is %v bytes and the limit is %v; move it into a recording rule", len(text), maxQueryBytes)
	}
	return text
}

func (d *decoder) longForm(n strict.Node, r policy.Range) *policy.Query {
	// A new query or metric replaces the profile's whole input; a lone default only amends it.
	own := new(strict.Problems).Root(n.YAML(), "").Map()
	if own.Get("query").Present() || own.Get("metric").Present() {
		n = n.Alone()
	}
	m := n.Map()
	defer m.Done()

	q := newQuery()
	switch query, metric := m.Get("query"), m.Get("metric"); {
	case metric.Present():
		if query.Present() {
			n.Fail("has both query and metric; keep one")
		}
		d.catalogQuery(m, q)
	case query.Present():
		q.Expr = expression(query)
		d.querySettings(m, q)
	default:
		n.Lack("needs a query or a metric; put quotes around PromQL that starts with {")
	}
	onEmpty, given := m.Get("onEmpty").OneOf("hold", "zero")
	q.ZeroOnEmpty = onEmpty == "zero" || !given && r == policy.Share // an idle queue has no ratio
	q.KeepLastFor = m.Get("keepLastFor").DurationOr(q.KeepLastFor)
	if fallback := m.Get("default"); fallback.Present() {
		q.Default = new(number(fallback, r))
	}
	return q
}

var selectorForm = regexp.MustCompile(`(?s)^([a-zA-Z_:][\w:.]*)?\s*(\{.*\})?$`)

// querySettings reads the keys that go with a query, in a policy and in the catalog alike.
func (d *decoder) querySettings(m *strict.Map, q *policy.Query) {
	source := d.platform.defaultSource()
	if m.Get("source").Present() {
		source, _ = lookUp(m.Get("source"), "source", d.platform.sources)
	}
	d.useSource(m.Get("query"), q, source)

	freshness := m.Get("freshness")
	if q.Freshness = expression(freshness); !selectorForm.MatchString(q.Freshness) {
		freshness.Reject(`is not a bare selector; write one like up{job="checkout"}, since a function's result is always fresh`)
	}
	if freshness.Present() && source != nil {
		d.checkFreeQuery(freshness, source)
	}
	if maxAge, ok := m.Get("maxAge").PositiveDuration(); ok {
		q.MaxAge = maxAge
		freshness.Need("the selector whose samples maxAge is about")
	}
}

// useSource points the query written at n to source, if the tenant may use it.
func (d *decoder) useSource(n strict.Node, q *policy.Query, source *Source) {
	if source == nil {
		return
	}
	q.Source, q.Platform = source.Name, d.owner == nil
	if d.checkOpen(n, source) {
		d.checkFreeQuery(n, source)
	}
}

func (d *decoder) checkOpen(n strict.Node, source *Source) bool {
	if d.owner == nil {
		return true
	}
	open, checked := d.open[source]
	if !checked {
		open = MatchesAny(source.Namespaces, d.owner.Namespace)
		d.open[source] = open
	}
	if !open {
		n.Fail("source %v is closed to namespace %v; name another source, or have the platform open it", source.Name, d.owner.Namespace)
	}
	return open
}

func (d *decoder) checkFreeQuery(n strict.Node, source *Source) {
	if d.owner != nil && source.CatalogOnly && !n.Inherited() {
		n.Fail("source %v serves only the catalog; write {metric: NAME} in place of PromQL", source.Name)
	}
}

// catalogQuery copies a catalog metric into q, with the match that picks the owner's rows.
func (d *decoder) catalogQuery(m *strict.Map, q *policy.Query) {
	key, labels := m.Get("metric"), m.Get("labels")
	match := labels.Strings()
	metric, known := lookUp(key, "metric", d.platform.metrics)
	if !known {
		return
	}
	*q = metric.query
	for name := range match {
		if name == "namespace" || strings.Contains(metric.match[name], "${namespace}") {
			labels.Fail("may not set %v: an object reads only its own namespace's rows; remove it", name)
		}
	}
	if d.owner == nil {
		return
	}
	if source := d.platform.sources[q.Source]; source != nil {
		d.checkOpen(key, source)
	}
	for name, template := range metric.match {
		if _, replaced := match[name]; !replaced {
			match[name] = template
		}
	}
	for _, name := range slices.Sorted(maps.Keys(match)) {
		q.Match = append(q.Match, policy.Label{Name: name, Value: d.owner.expand(key, match[name])})
	}
}

var placeholder = regexp.MustCompile(`\$\{([^}]*)\}`)

// expand fills in a match value's placeholders. The result is compared with a label, never put in a query.
func (o *Owner) expand(n strict.Node, template string) string {
	left := maxFilledBytes
	value := placeholder.ReplaceAllStringFunc(template, func(found string) string {
		filled := o.fill(n, found)
		if left -= len(filled); left < 0 {
			return ""
		}
		return filled
	})
	if left < 0 {
		n.Fail("has a label whose placeholders stand for over %v bytes, which is the limit; use fewer of them", maxFilledBytes)
	}
	return value
}

func (o *Owner) fill(n strict.Node, placeholder string) string {
	name := placeholder[2 : len(placeholder)-1]
	label, isLabel := strings.CutPrefix(name, "label:")
	switch {
	case name == "namespace":
		return o.Namespace
	case name == "name":
		return o.Name
	case name == "target":
		return o.Target
	case !isLabel:
		n.Fail("%v is not a placeholder; use ${namespace}, ${name}, ${target} or ${label:KEY}", placeholder)
	case o.Labels[label] != "":
		return o.Labels[label]
	default:
		n.Lack("needs the label %v on the ScaledObject; add it, or give labels here", label)
	}
	return ""
}
