package web

import (
	"context"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/headroom/headroom/internal/config"
	"github.com/headroom/headroom/internal/config/lint"
	"github.com/headroom/headroom/internal/config/manifest"
	"github.com/headroom/headroom/internal/report/web/builder"
)

const offers = `
calendar: [{name: double-11, start: 2027-11-11 00:00, duration: 2h, expect: 4x}]
budgets: [{name: main-db, capacity: 30000}]
metrics: [{name: qps, query: up}]
`

var offering = sync.OnceValue(func() *config.Config { c, _ := config.Parse(offers); return c })

// filled returns the form as the browser first sends it with entries of these kinds, then with some names and values set.
func filled(kinds string, changes ...string) url.Values {
	form, sent := builder.NewForm(&offering().Platform), url.Values{}
	fill := func(prefix string, fields []builder.Field) {
		for _, f := range fields {
			if sent.Set(prefix+f.Key, f.Value); f.Type == "days" {
				sent[prefix+f.Key] = strings.Fields(f.Value)
			}
		}
	}
	fill("", slices.Concat(form.Workload, form.Timing, form.Trial))
	for list, offered := range map[string][]builder.Kind{"signals": form.Signals, "windows": form.Windows, "budgets": form.Budgets} {
		offered = slices.DeleteFunc(slices.Clone(offered), func(k builder.Kind) bool { return !slices.Contains(strings.Fields(kinds), k.Key) })
		for i, kind := range offered {
			prefix := fmt.Sprintf("%s[%d].", list, i)
			sent.Set(prefix+"kind", kind.Key)
			fill(prefix, kind.Fields)
		}
	}
	for change := range slices.Chunk(changes, 2) {
		sent.Set(change[0], change[1])
	}
	return sent
}

func weekly(changes ...string) url.Values { return filled("weekly", changes...) }

// built returns the trigger in a preview's ScaledObject, in which validate must find nothing at all.
func (s *site) built(p page) *manifest.Trigger {
	s.t.Helper()
	_, text, _ := strings.Cut(p.says("The policy is valid.").html, `<pre id="yaml" tabindex="0">`)
	text, _, _ = strings.Cut(html.UnescapeString(text), "</pre>")
	file, err := manifest.Read("built.yaml", strings.NewReader(text))
	platform := &s.scaler.Config().Platform
	if report := lint.Check([]*manifest.File{file}, platform, s.clock); err != nil || report.Triggers != 1 || len(slices.DeleteFunc(report.Errors, aboutAQuery))+len(report.Warnings) > 0 {
		s.t.Fatalf("validate gives %v and %+v for:\n%s", err, report, text)
	}
	return file.Objects[0].Compile(platform)[0]
}

func TestBuilderMakesEveryKindAndRunsNoQuery(t *testing.T) {
	source := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the builder ran a query") }))
	defer source.Close()
	for name, c := range map[string]struct {
		form url.Values
		want []string
	}{
		"daily":        {filled("daily", "at", "2026-11-12T12:00"), []string{"4 → 10 Bound by window/daily", "Wed Nov 11 11:30 – 13:00", "Thu Nov 12"}},
		"weekly":       {weekly("windows[0].days", "Sun", "timezone", "Asia/Shanghai"), []string{"Sun Nov 15 09:00 – 18:00 weekly · CST", "Sun Nov 22"}},
		"one-off":      {filled("once", "windows[0].start", "2027-11-11T20:00", "windows[0].end", "2027-11-13T02:00"), []string{"Thu Nov 11 (2027) 20:00 – Sat Nov 13 02:00"}},
		"cron":         {filled("cron", "windows[0].lead", "10m"), []string{"Tue Dec 1 02:00 – 05:00", "opens 10m early", "Fri Jan 1 (2027)"}},
		"ceiling":      {filled("daily qps", "windows[0].min", "", "windows[0].max", "3", "at", "2026-11-12T12:00"), []string{"4 → 3 Bound by window/daily"}},
		"cpu":          {filled("cpu", "warmup", "2m"), []string{"4 → 7", `namespace="default", pod=~"my-app-.*"`}},
		"memory":       {filled("memory", "kind", "StatefulSet"), []string{"4 → 6", "kind: StatefulSet"}},
		"qps":          {filled("qps", "signals[0].try", "7000", "kind", "Rollout"), []string{"4 → 20", "argoproj.io/v1alpha1"}},
		"latency":      {filled("latency", "signals[0].below", "0.1"), []string{"4 → 5", "0.6 is above 0.4", "onEmpty: zero"}},
		"backlog":      {filled("backlog"), []string{"4 → 12", "The queue is empty in 10m"}},
		"the catalog":  {filled("qps", "signals[0].total", "{metric: qps}"), []string{"4 → 6", "metric: qps"}},
		"labels":       {filled("qps", "signals[0].total", "{metric: qps, labels: {app: ${target}, v: '1'}}"), []string{`metric: qps labels: {app: my-app, v: "1"}`}},
		"placeholders": {filled("qps", "signals[0].total", `up{a="${target}group", b="$namespace", c=~"x$"}`), []string{`up{a="my-appgroup", b="default", c=~"x$"}`}},
		"full width":   {filled("qps", "signals[0].perReplica", "５００", "signals[0].headroom", "３０％"), []string{"4 → 6", "perReplica: 500"}},
		"a promo": {filled("once qps", "startup", "4m", "at", "2026-12-31T23:30", "windows[0].start", "2026-12-31T23:00", "windows[0].duration", "2h",
			"windows[0].expect", "4x", "windows[0].ramp", "10m", "windows[0].rampDown", "30m"),
			[]string{"4 → 29 Bound by window/once", "Thu Dec 31 23:00 – Fri Jan 1 (2027) 01:00", "at least 29", "expect: 4x", "rampDown: 30m"}},
		"a load": {filled("daily qps", "windows[0].expect", "7000", "windows[0].end", "01:00", "windows[0].except", "2026-11-11，2026-11-12"),
			[]string{"Fri Nov 13 11:30 – Sat Nov 14 01:00", "at least 20", "With no start-up time", "expect: {qps: 7000}"}},
		"the calendar": {filled("calendar qps"), []string{"Thu Nov 11 (2027) 00:00 – 02:00", "at least 29", "calendar: double-11"}},
		"budgets":      {filled("qps own shared", "budgets[0].capacity", "7500"), []string{"4 → 5 Bound by budget/db", "name: main-db"}},
		"together":     {filled("cpu memory qps latency backlog daily weekly cron"), []string{"4 → 12 Bound by signal/queue", "Wed Nov 11 09:00", "Tue Dec 1 02:00"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, offers+"sources: [{name: vm, url: '"+source.URL+"'}]")
			s.built(s.ok(s.post(c.form)).says(c.want...))
		})
	}
}

func TestBuilderNamesTheFieldAtFault(t *testing.T) {
	noDays := weekly()
	noDays.Del("windows[0].days")
	s := newSite(t, "")
	for want, form := range map[string]url.Values{
		`namespace "Shop" is not a Kubernetes name`:          weekly("namespace", "Shop"),
		`maxReplicaCount "1" must be a whole number from 2`:  weekly("maxReplicaCount", "1"),
		`timezone "Beijing" is not an IANA time zone`:        weekly("timezone", "Beijing"),
		`windows[0].days is empty`:                           noDays,
		`windows[0] start equals end`:                        weekly("windows[0].end", "09:00"),
		`windows[0].start is missing`:                        filled("once"),
		`signals[0].headroom "30" is not a share; write 30%`: filled("qps", "signals[0].headroom", "30"),
		`signals[0].total is missing; give a PromQL query`:   filled("qps", "signals[0].total", " "),
		`signals latency alone can only add replicas`:        filled("latency"),
		`signals[0].perReplica "~500" is not a number`:       filled("qps", "signals[0].perReplica", "~500"),
		`signals[0].perReplica "TBD" is not a number`:        filled("backlog", "signals[0].perReplica", "TBD"),
		`signals[0].target "80%" is a percentage`:            filled("cpu", "signals[0].target", "80%"),
		`windows[0].max 5 is under the 10 in “At least”`:     filled("daily", "windows[0].max", "5"),
		`windows[0].min the window does nothing`:             filled("daily", "windows[0].min", ""),
		`windows[0].expect needs a QPS or Backlog signal`:    filled("daily", "windows[0].expect", "8x"),
		`signals[0].total $targetgroup is not a placeholder`: filled("qps", "signals[0].total", `up{a="$targetgroup"}`),
	} {
		s.ok(s.post(form)).says("To get a ScaledObject, fix this:", want).lacks("apiVersion", "swap them", "give one a below", "give it min")
	}
	s.ok(s.post(filled("qps", "signals[0].try", "4k"))).says("To see a decision", `signals[0].try "4k" is not a number`, "apiVersion").lacks("Bound by")
	s.ok(s.post(weekly("unfinished", "at"))).says("To see a decision", "at is only partly filled in").lacks("Bound by")
	s.ok(s.post(weekly("windows[0].min", "80"))).says("The policy is valid.", "above maxReplicaCount (50)")
	s.ok(s.post(filled(""))).says("Add a window or a signal")
}

func TestBuilderKeepsWhatIsTypedAValue(t *testing.T) {
	s := newSite(t, "")
	for _, query := range []string{"up\r\nshadow: true", `{job="a"} # b: 'c'`, "- a\n\n\tb\n---\nkind: Secret", "*x", "请求数"} {
		trigger := s.built(s.ok(s.post(filled("qps", "signals[0].total", query, "target", "no", "namespace", "123"))).says(`name: "no" namespace: "123"`))
		if got := trigger.Policy.Signals[0].Main.Query.Expr; got != strings.ReplaceAll(query, "\r", "") || trigger.Shadow {
			t.Errorf("the query %q came out as %q", query, got)
		}
	}
}

func TestBuilderRefusesALargeForm(t *testing.T) {
	w := newSite(t, "").post(filled("qps", "signals[0].total", strings.Repeat("x", maxFormBytes)))
	if w.Code != http.StatusBadRequest || !strings.Contains(w.Body.String(), "limit of 64 KiB") {
		t.Errorf("got status %d: %.200s", w.Code, w.Body)
	}
}

func TestBuilderGivesUpWhenItsRequestEnds(t *testing.T) {
	s := newSite(t, "")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if p := builder.Try(ctx, weekly(), s.scaler, s.clock); p.Openings != nil || p.Status != nil || len(p.Problems) != 1 {
		t.Errorf("it went on to %+v", p)
	}
}

func FuzzPreview(f *testing.F) {
	f.Add("signals[0].name", "a: b")
	f.Add("signals[0].try", "1e308")
	f.Add("windows[0].start", "* * * * *")
	f.Add("at", "0001-01-01T00:00")
	f.Add("scalerAddress", "\xff\x00")
	s := newSite(f, "")
	f.Fuzz(func(t *testing.T, name, value string) {
		w := s.post(filled("qps backlog weekly", name, value))
		if body := w.Body.String(); w.Code != http.StatusBadRequest && !strings.Contains(body, `id="problems"`) && !strings.Contains(body, `id="trial"`) {
			t.Errorf("got status %d, and neither a problem nor a decision: %s", w.Code, body)
		}
	})
}

// aboutAQuery finds an error in PromQL, which these tests type on purpose.
func aboutAQuery(f lint.Finding) bool { return strings.Contains(f.Message, "not a valid query") }
