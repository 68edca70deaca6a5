package systemtest

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var withMutants = flag.Bool("mutants", false, "check that the simulation finds each fault whose fix is taken out")

// A mutant is headroom with one safeguard taken out.
var mutants = []struct{ name, rule, file, old, new string }{
	{"a kept reading scales down", "S1", "pkg/decide/signal.go", "case quality == Kept:", "case false:"},
	{"a remembered capacity or cost scales down", "S1", "pkg/decide/cost.go", "t.doubted = cmp.Or(t.doubted, in)", ""},
	{"a budget forgets its figures", "S4", "pkg/decide/cost.go", "m.figures = inputs.now", ""},
	{"a permitted rate outlasts a takeover", "S1", "pkg/decide/memory.go", "figures[j].old = true", "_ = j"},
	{"a failed range query drops the forecast's hold", "S1", "internal/source/history.go", "r.Learning = now", "r.Learning = fault == nil && now"},
	{"memory goes by a trigger's position", "S1", "internal/engine/records.go", "pairs := slices.Repeat([]int{-1}, len(triggers))",
		"pairs := slices.Repeat([]int{-1}, len(triggers))\nfor i := range min(len(earlier), len(pairs)) { pairs[i] = i }"},
	{"an error sets off a fallback that scales down", "S1", "pkg/decide/report.go", " && !r.errorScalesDown()", ""},
	{"a standby that is cut off trusts its count", "S1", "pkg/decide/report.go", "r.countIsUnknown() ||", "r.countIsUnknown() && false ||"},
	{"a standby scales down", "S1", "pkg/decide/standby.go", "if r.Desired < r.stay {", "if false {"},
	{"every replica decides alone", "S2", "internal/engine/leader/replica.go", "case s.Disabled:", "case true:"},
	{"a replica that has lost the cluster divides a budget", "S2", "internal/engine/evaluate.go", "o.Target.Stale = o.Target.Stale || e.cutOff(now)",
		"o.Target.Stale, o.Standby = false, o.Standby && !e.cutOff(now)"},
	{"the others are charged more than a member's share", "S3", "pkg/budget/budget.go", "min(use.Accesses, m.share.Accesses)", "use.Accesses"},
	{"the lead leaves out a handover", "S4", "pkg/decide/lead.go", "r.handover + startup", "startup"},
	{"unready pods do not count toward a scale-up", "S5", "pkg/decide/podusage.go", "u.unready > 0 && all > r.n", "false"},
	{"signals scale down in a crash loop", "S5", "pkg/decide/signal.go", "if understated {", "if understated && false {"},
	{"a guard steps over Pending pods", "S5", "pkg/decide/level.go", "case pending > 0:", "case false:"},
	{"noise moves the count", "S6", "pkg/decide/signal.go", "p = r.steady(p, m)", ""},
	{"a successor starts with no memory", "S6", "internal/engine/records.go", "t.memory, t.rememberedAt = memory, e.now()", "_ = memory"},
	{"a drain is promised from pods that cannot start", "S7", "pkg/decide/drain.go", "r.pods.stuck > 0 && started < r.Desired", "false"},
	{"a factor multiplies the count", "O1", "pkg/decide/override.go", "v.multiply(p.load)", "v.multiply(max(p.load, r.n))"},
	{"an override outlasts its end", "O2", "pkg/decide/override.go", "!o.InForce(r.o.Now)", "false"},
	{"a hold lets the count fall", "O3", "pkg/decide/override.go", "raise(v.hold, r.stay);", ""},
	{"the last promo is part of the usual peak", "M1", "pkg/usual/usual.go", "d.Promos |= 1 << i", "_ = i"},
	{"a multiple is of the present load", "M1", "pkg/decide/floor.go", "load *= e.Times", "load = max(load, r.value(s.Main)) * e.Times"},
	{"the calendar's multiple is ignored", "M1", "internal/config/decode/window.go", "d.multiplyTheRest(&w, entry.times)", "d.multiplyTheRest(&w, 1)"},
	{"a floor drops at its end, with no ramp", "S1", "pkg/decide/window.go", "raise(w, r.rampingDown(w, ended))", "_ = ended"},
	{"a usual peak is not saved", "M2", "internal/engine/records.go", "slices.Concat(r.Triggers[j].Usuals, t.usuals)", "slices.Concat(t.usuals)"},
	{"a stopped broker's last value is trusted", "S1", "internal/source/trigger.go", "case v.Failed.After(v.By) &&", "case false &&"},
	{"what is measured corrects nothing", "C1", "pkg/decide/measured.go", "f.update(recent.measured, whole, over, lag)", "_ = whole"},
	{"a late reading cuts twice", "S1", "pkg/decide/measured.go", "room, lag := reader.limit.capacity.Accesses, reader.limit.budget.MeasuredLag",
		"room, lag := reader.limit.capacity.Accesses, 20*time.Second"},
	{"a correction is dropped once the excess is gone", "C2", "pkg/decide/measured.go", "	for _, u := range all {", "if !cutting { f.correction = 1 }\nfor _, u := range all {"},
	{"a typo freezes the object", "E1", "internal/engine/lastvalid.go", "t.FallBack(&e.Config().Platform, t.valid.Metadata)", ""},
}

func TestTheSimulationFindsEachMutant(t *testing.T) {
	if !*withMutants {
		t.Skip("make mutants runs this, since it builds headroom once for each")
	}
	for _, m := range mutants {
		t.Run(m.name, func(t *testing.T) {
			t.Parallel()
			file, _ := filepath.Abs(filepath.Join("..", "..", m.file))
			source, err := os.ReadFile(file)
			if err != nil || strings.Count(string(source), m.old) != 1 {
				t.Fatalf("%s must have %q once (%v); bring the mutant up to date", m.file, m.old, err)
			}
			dir := t.TempDir()
			changed, overlay := filepath.Join(dir, "mutant.go"), filepath.Join(dir, "overlay.json")
			replace, _ := json.Marshal(map[string]any{"Replace": map[string]string{file: changed}})
			for name, text := range map[string]string{changed: strings.Replace(string(source), m.old, m.new, 1), overlay: string(replace)} {
				if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			out, _ := exec.CommandContext(t.Context(), "go", "test", "-overlay", overlay, "-vet=off", "-cpu=1", "-failfast", "-run", "SafetyRules", ".",
				fmt.Sprint("-seeds=", *seeds), "-only="+m.rule).CombinedOutput()
			found := regexp.MustCompile(`seed \d+: ` + m.rule + ` is broken.*`).Find(out)
			if found == nil {
				t.Fatalf("%d seeds found no break of %s:\n%s", *seeds, m.rule, out)
			}
			t.Logf("%s", found)
		})
	}
}
