package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc"

	"github.com/headroom/headroom/internal/config"
	"github.com/headroom/headroom/internal/config/manifest"
	"github.com/headroom/headroom/internal/engine"
	"github.com/headroom/headroom/internal/engine/outlook"
	"github.com/headroom/headroom/internal/engine/status"
	"github.com/headroom/headroom/internal/report/web/builder"
	"github.com/headroom/headroom/pkg/decide"
	"github.com/headroom/headroom/pkg/hpa"
	"github.com/headroom/headroom/scaler"
)

// The sale is from 20:00 to 21:00. Other windows and overrides begin or end at 20:30, so it has two halves.
var (
	saleStarts  = time.Date(2027, 11, 11, 20, 0, 0, 0, time.UTC)
	beforeSale  = saleStarts.Add(-time.Hour)
	saleHalves  = []time.Time{saleStarts.Add(10 * time.Minute), saleStarts.Add(40 * time.Minute)}
	diffedCount = regexp.MustCompile(`(?m)^shop/(\S+): (\d+) → (\d+)$`)
)

// app is a generated object. The fields from extras on are what the builder cannot write.
type app struct {
	name                  string
	replicas, least, most int
	load                  int
	windows               []appWindow
	budgets               []string // shared ones, of which each replica takes one connection

	annotation, spec, behavior, trigger, override string
}

type appWindow struct {
	name, start string
	key         string // min or max
	replicas    int
}

func generateApp(random *rand.Rand, name string) app {
	sometimes := func(oneIn int, choices ...string) string {
		if random.IntN(oneIn) > 0 {
			return ""
		}
		return choices[random.IntN(len(choices))]
	}
	a := app{name: name, least: random.IntN(3), most: 20 + random.IntN(40), load: 100 * max(0, random.IntN(24)-4)}
	a.replicas = a.least + random.IntN(a.most-a.least)
	for _, w := range []appWindow{
		{"sale", "2027-11-11 20:00", "min", 1 + random.IntN(40)},
		{"early", "2027-11-11 19:30", "min", 1 + random.IntN(30)},
		{"night", "2027-11-11 20:30", "max", 2 + random.IntN(10)},
	} {
		if random.IntN(2) == 0 {
			a.windows = append(a.windows, w)
		}
	}
	a.budgets = [][]string{nil, {"db"}, {"db"}, {"cache"}, {"db", "cache"}}[random.IntN(5)]

	a.annotation = sometimes(6, `paused: "true"`, `paused-replicas: "3"`, `paused-scale-in: "true"`, `paused-scale-out: "true"`)
	if a.least > 0 {
		a.spec = sometimes(4, "idleReplicaCount: 0")
	}
	a.behavior = sometimes(8, "scaleDown: {selectPolicy: Disabled}", "scaleUp: {selectPolicy: Disabled}", "scaleUp: {tolerance: 0}")
	a.trigger = sometimes(4, `{type: cpu, metricType: Utilization, metadata: {value: "60"}}`,
		`{type: external, metadata: {scalerAddress: "headroom:9090", policy: "signals: [{name: jobs, total: 9, perReplica: 1}]"}}`)
	if terms := sometimes(4, "factor: 3", "min: 25", "max: 4", "hold: all", "hold: scaleDown"); terms != "" {
		until := []string{"19:45", "20:30", "22:00"}[random.IntN(3)]
		a.override = fmt.Sprintf("%s, until: 2027-11-11T%s:00Z", terms, until)
	}
	return a
}

func (a *app) documents() string {
	var windows, budgets []string
	for _, w := range a.windows {
		windows = append(windows, fmt.Sprintf("{name: %s, start: %s, duration: 1h, lead: 0s, %s: %d}", w.name, w.start, w.key, w.replicas))
	}
	for _, name := range a.budgets {
		budgets = append(budgets, fmt.Sprintf("{name: %s, connections: {perReplica: 1}}", name))
	}
	policy := fmt.Sprintf("{startup: 0s, signals: [{name: qps, total: %d, perReplica: 100}], windows: [%s], budgets: [%s]}",
		a.load, strings.Join(windows, ", "), strings.Join(budgets, ", "))
	annotation := ""
	if a.annotation != "" {
		annotation = "autoscaling.keda.sh/" + a.annotation
	}
	spec := a.spec
	if a.behavior != "" {
		spec += "\n  advanced: {horizontalPodAutoscalerConfig: {behavior: {" + a.behavior + "}}}"
	}
	text := fmt.Sprintf(`---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: %[1]s, namespace: shop, annotations: {%s}}
spec:
  scaleTargetRef: {name: %[1]s}
  minReplicaCount: %[3]d
  maxReplicaCount: %d
  %s
  triggers: [{type: external, metadata: {scalerAddress: "headroom:9090", policy: %q}}, %s]
`, a.name, annotation, a.least, a.most, spec, policy, a.trigger)
	if a.override != "" {
		text += fmt.Sprintf("---\n{apiVersion: headroom.headroom.github.io/v1alpha1, kind: Override, "+
			"metadata: {name: %[1]s, namespace: shop}, spec: {names: [%[1]s], reason: test, %s}}\n", a.name, a.override)
	}
	return text
}

// form returns the builder's form for the same object, if there is one.
func (a *app) form(at time.Time) (url.Values, bool) {
	form := url.Values{}
	set := func(prefix string, pairs ...any) {
		for pair := range slices.Chunk(pairs, 2) {
			form.Set(fmt.Sprint(prefix, pair[0]), fmt.Sprint(pair[1]))
		}
	}
	set("", "namespace", "shop", "target", a.name, "minReplicaCount", a.least, "maxReplicaCount", a.most)
	set("", "scalerAddress", "headroom:9090", "timezone", "UTC", "replicas", a.replicas, "at", at.Format("2006-01-02T15:04"))
	set("signals[0].", "kind", "qps", "name", "qps", "total", "sum(qps)", "perReplica", 100, "try", a.load)
	for i, w := range a.windows {
		set(fmt.Sprintf("windows[%d].", i), "kind", "once", "name", w.name, "start", w.start, "duration", "1h", "lead", "0s", w.key, w.replicas)
	}
	for i, name := range a.budgets {
		set(fmt.Sprintf("budgets[%d].", i), "kind", "shared", "name", name, "connections.perReplica", 1)
	}
	return form, a.annotation+a.spec+a.behavior+a.trigger+a.override == ""
}

// generatedFleet is the same objects in files and in a running scaler.
type generatedFleet struct {
	t    *testing.T
	apps []app

	documents string
	behaviors map[string]*hpa.Behavior // as each object's HPA has it
	offline   []string                 // the flags that describe it
	scaler    *scaler.Scaler
	address   string
	clock     atomic.Pointer[time.Time]
}

func generateFleet(t *testing.T, seed uint64) *generatedFleet {
	random := rand.New(rand.NewPCG(seed, 17))
	platform := fmt.Sprintf("budgets: [{name: db, connections: {max: %d}}, {name: cache, connections: {max: %d}}]",
		20+random.IntN(100), 20+random.IntN(100))
	var apps []app
	for i := range 2 + random.IntN(5) {
		apps = append(apps, generateApp(random, fmt.Sprint("app-", i)))
	}
	return startFleet(t, platform, apps...)
}

func startFleet(t *testing.T, platform string, apps ...app) *generatedFleet {
	f := &generatedFleet{t: t, apps: apps}
	f.offline = []string{"-f", "-", "--config", tempFile(t, "config.yaml", platform), "-o", "json"}
	for _, a := range apps {
		f.documents += a.documents()
		f.offline = append(f.offline, "--replicas", fmt.Sprintf("%s=%d", a.name, a.replicas))
	}
	t.Logf("%s\n%v\n%s", platform, f.offline, f.documents)

	c, err := config.Parse(platform)
	f.must(err)
	file, err := manifest.Read("fleet.yaml", strings.NewReader(f.documents))
	f.must(err)
	overrides, err := manifest.Overrides([]*manifest.File{file}, beforeSale)
	f.must(err)
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	f.must(err)

	f.clock.Store(&beforeSale)
	f.scaler = scaler.New(engine.Options{Config: c, Cluster: f, Now: func() time.Time { return *f.clock.Load() }})
	f.behaviors = map[string]*hpa.Behavior{}
	for _, o := range file.Objects {
		f.behaviors[o.Key()] = o.HPA().Behavior
	}
	for _, o := range file.Objects {
		o.Spec.Advanced.HPAConfig.Behavior = nil // as the watch of a cluster has it
		f.scaler.Apply(o.ScaledObject)
	}
	f.scaler.SetOverrides(overrides)
	server := grpc.NewServer()
	f.scaler.Register(server)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	f.address = listener.Addr().String()
	return f
}

func (f *generatedFleet) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *generatedFleet) Workload(o *manifest.ScaledObject) (manifest.Workload, error) {
	n := f.apps[slices.IndexFunc(f.apps, func(a app) bool { return a.name == o.Metadata.Name })].replicas
	return manifest.Workload{Target: decide.Target{Replicas: n, Running: n}, Behavior: f.behaviors[o.Key()]}, nil
}

func (f *generatedFleet) runJSON(result any, args ...string) {
	f.t.Helper()
	got := headroom(f.t, f.documents, slices.Concat(args, f.offline)...)
	if err := json.Unmarshal([]byte(got.stdout), result); err != nil {
		f.t.Fatalf("%v: %v: %s", args, err, got.stderr)
	}
}

// explain returns where each object settles, and how many have to wait for a shared budget first.
func (f *generatedFleet) explain(at time.Time) (counts map[string]int, waiting int) {
	var result struct {
		Decisions []struct {
			Name             string
			ExpectedReplicas int
			Notes            []string
		}
	}
	f.runJSON(&result, "explain", "--at", at.Format(time.RFC3339))
	counts = map[string]int{}
	for _, d := range result.Decisions {
		counts[d.Name] = d.ExpectedReplicas
		waiting += strings.Count(strings.Join(d.Notes, ""), "once the other members")
	}
	return counts, waiting
}

func (f *generatedFleet) week() map[string][]float64 {
	needs := map[string][]float64{}
	for _, a := range f.apps {
		isIt := func(o status.Object) bool { return o[0].Object.Metadata.Name == a.name }
		needs[a.name] = outlook.New(f.t.Context(), f.scaler.Ask("", ""), isIt, beforeSale, 7*24*time.Hour).Need()
	}
	return needs
}

// diff returns each object's counts as it runs, and as the documents have it.
func (f *generatedFleet) diff() map[string][2]int {
	objects := regexp.MustCompile(`(?m)^---\n.*kind: Override.*\n`).ReplaceAllString(f.documents, "")
	got := headroom(f.t, objects, "diff", "-f", "-", "--server", f.address)
	counts := map[string][2]int{}
	for _, line := range diffedCount.FindAllStringSubmatch(got.stdout, -1) {
		before, _ := strconv.Atoi(line[2])
		after, _ := strconv.Atoi(line[3])
		counts[line[1]] = [2]int{before, after}
	}
	if len(counts) != len(f.apps) {
		f.t.Fatalf("diff says:\n%s%s", got.stdout, got.stderr)
	}
	return counts
}

// preflight returns the peak of each object that has the sale.
func (f *generatedFleet) preflight() map[string]int {
	var report struct {
		Objects []struct {
			Object string
			Peak   int
		}
	}
	f.runJSON(&report, "preflight", "--window", "sale", "--at", beforeSale.Format(time.RFC3339))
	peaks := map[string]int{}
	for _, o := range report.Objects {
		peaks[strings.TrimPrefix(o.Object, "shop/")] = o.Peak
	}
	return peaks
}

func TestDiffTriesAnEditOfTheBehavior(t *testing.T) {
	free := app{name: "app", replicas: 30, least: 1, most: 50, load: 500}
	held := free
	held.behavior = "scaleDown: {selectPolicy: Disabled}"
	for name, c := range map[string]struct {
		live, edited app
		want         [2]int
	}{
		"it allows a scale-down":  {held, free, [2]int{30, 5}},
		"it forbids a scale-down": {free, held, [2]int{5, 30}},
	} {
		t.Run(name, func(t *testing.T) {
			f := startFleet(t, "", c.live)
			f.documents = c.edited.documents()
			if got := f.diff()["app"]; got != c.want {
				t.Errorf("diff says %v, want %v", got, c.want)
			}
		})
	}
}

func TestEveryWhatIfAgrees(t *testing.T) {
	var waiting, built, peaks int
	for seed := range uint64(60) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			f := generateFleet(t, seed)
			week := f.week()
			highest := map[string]int{}
			for _, at := range saleHalves {
				f.clock.Store(&at)
				explained, waits := f.explain(at)
				waiting += waits
				diffed := f.diff()
				for _, a := range f.apps {
					want := explained[a.name]
					highest[a.name] = max(highest[a.name], want)
					check := func(who string, got int) {
						if got != want {
							t.Errorf("%s at %s: %s says %d, and explain %d", a.name, at.Format("15:04"), who, got, want)
						}
					}
					check("the week", int(week[a.name][at.Sub(beforeSale)/time.Minute]))
					check("diff, before the edit,", diffed[a.name][0])
					check("diff, after the edit,", diffed[a.name][1])
					if form, ok := a.form(at); ok {
						preview := builder.Try(t.Context(), form, f.scaler, at)
						if preview.Status == nil {
							t.Fatalf("the builder refuses %s: %v", a.name, preview.Problems.Err())
						}
						check("the builder", status.Object{preview.Status}.Expected())
						built++
					}
				}
			}

			inSale := slices.DeleteFunc(slices.Clone(f.apps), func(a app) bool { return len(a.windows) == 0 || a.windows[0].name != "sale" })
			if len(inSale) == 0 {
				return
			}
			preflight := f.preflight()
			for _, a := range inSale {
				// A floor that is held back counts in full.
				if want := max(highest[a.name], a.windows[0].replicas); preflight[a.name] != want {
					t.Errorf("%s: preflight says %d at the peak, and explain %d", a.name, preflight[a.name], want)
				}
				peaks++
			}
		})
	}
	if waiting < 20 || built < 100 || peaks < 60 {
		t.Errorf("too little was compared: %d handovers, %d forms and %d peaks", waiting, built, peaks)
	}
}

func TestAWaitForAHandoverIsNotAFloorThatIsHeldBack(t *testing.T) {
	sale := []appWindow{{"sale", "2027-11-11 20:00", "min", 20}}
	f := startFleet(t, "budgets: [{name: db, connections: {max: 30}}]",
		app{name: "quiet", replicas: 15, least: 1, most: 50, load: 500, budgets: []string{"db"}},
		app{name: "promo", replicas: 15, least: 1, most: 50, load: 1500, budgets: []string{"db"}, windows: sale},
	)
	got := headroom(t, "", "explain", "--server", f.address, "--at", saleHalves[0].Format(time.RFC3339))
	wantMatches(t, got.stdout, `shop/promo +15 +20 +budget/db \(15 until other members have scaled down\) +-\n`)
}
