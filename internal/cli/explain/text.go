// Package explain asks a running scaler for decisions, and writes decisions for people.
package explain

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/headroom/headroom/internal/text/format"
	pb "github.com/headroom/headroom/proto/headroom/v1"
)

// Text writes each decision step by step, then what each member uses of their shared budgets, out of the whole fleet.
func Text(w io.Writer, decisions, fleet []*pb.Decision) {
	for i, d := range decisions {
		if i > 0 {
			fmt.Fprintln(w)
		}
		decision(w, d)
	}
	writeUsage(w, decisions, fleet)
}

// decision answers, in this order: how many, why, and what to change.
func decision(w io.Writer, d *pb.Decision) {
	line(w, "%v: %v", key(d), headline(d))
	if d.GetError() != "" {
		return
	}
	section(w, func(w io.Writer) { steps(w, d) })
	section(w, func(w io.Writer) {
		for _, warning := range d.GetWarnings() {
			line(w, "  ! %v", warning)
		}
	})
	section(w, func(w io.Writer) { details(w, d) })
}

func key(d *pb.Decision) string { return d.GetNamespace() + "/" + d.GetName() }

func headline(d *pb.Decision) string {
	current, desired := int(d.GetCurrentReplicas()), int(d.GetDesiredReplicas())
	count := format.Sprintf("%v → %v", current, format.Replicas(desired))
	if current == desired {
		count = format.Sprintf("stays at %v", format.Replicas(desired))
	}
	if d.GetShadow() != nil {
		count = "(shadow) " + count
	}
	switch bound := d.GetBoundBy(); bound {
	case "":
		return "no decision, so the count holds"
	case "hold":
		return count + ", holding because a scale-down might be wrong"
	case "idle":
		return count + ", since nothing asks for one"
	case "paused":
		return count + ", since it is paused"
	default:
		return count + ", bound by " + bound
	}
}

func steps(w io.Writer, d *pb.Decision) {
	width := 0
	for _, s := range d.GetSteps() {
		width = max(width, len(format.Number(float64(s.GetReplicas()))))
	}
	for _, s := range d.GetSteps() {
		mark := " "
		if s.GetName() == d.GetBoundBy() {
			mark = "▸"
		}
		line(w, "  %v %v\t%v\t%v", mark, s.GetName(), fmt.Sprintf("%*s", width, format.Number(float64(s.GetReplicas()))), s.GetReason())
	}
}

func details(w io.Writer, d *pb.Decision) {
	var read []string
	for _, r := range d.GetReadings() {
		if r.GetQuery() != "" && r.Value != nil {
			read = append(read, format.Sprintf("%v = %v", r.GetName(), r.GetValue()))
		}
		if f := r.GetForecast(); f != nil {
			line(w, "  forecast\t%v: %v in %v, recently off by %v", r.GetName(), f.GetValue(), format.Seconds(f.GetAheadSeconds()), format.Percent(f.GetError()))
		}
	}
	if len(read) > 0 {
		line(w, "  read\t%v", strings.Join(read, ", "))
	}
	if d.GetWarmingPods() > 0 {
		line(w, "  pods\t%v warm, %v warming", int(d.GetWarmPods()), int(d.GetWarmingPods()))
	}
	for _, drain := range d.GetDrains() {
		if drain.GetDrainSeconds() > 0 {
			line(w, "  drain\t%v is empty in %v", drain.GetSignal(), format.Seconds(drain.GetDrainSeconds()))
		}
	}
	nextWindow(w, d)
	if told := toldToKEDA(d); told != "" {
		line(w, "  KEDA\t%v", told)
	}
	for _, note := range d.GetNotes() {
		line(w, "  note\t%v", note)
	}
}

func nextWindow(w io.Writer, d *pb.Decision) {
	now := d.GetTime().AsTime()
	later := slices.DeleteFunc(slices.Clone(d.GetWindows()), func(o *pb.Window) bool { return !o.GetOpens().AsTime().After(now) })
	if len(later) == 0 {
		return
	}
	o := slices.MinFunc(later, func(a, b *pb.Window) int { return a.GetOpens().AsTime().Compare(b.GetOpens().AsTime()) })
	var limits string
	if o.GetFloor() > 0 {
		limits = format.Sprintf(", at least %v", int(o.GetFloor()))
	}
	if o.Ceiling != nil {
		limits += format.Sprintf(", at most %v", int(o.GetCeiling()))
	}
	wait := o.GetOpens().AsTime().Sub(now)
	for _, unit := range []time.Duration{time.Minute, time.Hour} {
		if wait > 24*unit {
			wait = wait.Round(unit) // nobody wants the seconds of 319 days
		}
	}
	start := o.GetStart().AsTime().In(time.FixedZone(o.GetTimezone(), int(o.GetUtcOffsetSeconds())))
	line(w, "  next\twindow %v opens in %v, for a start at %v%v", o.GetName(), wait, start, limits)
}

// toldToKEDA explains what KEDA hears, where that is not simply the count.
func toldToKEDA(d *pb.Decision) string {
	value, desired, landing := d.GetReportedValue(), int(d.GetDesiredReplicas()), int(d.GetLandingReplicas())
	switch {
	case d.GetShadow() != nil:
		return "is told nothing that changes the count"
	case d.GetUnavailable():
		return "gets an error, so the HPA holds and a fallback, if there is one, takes over"
	case !d.GetActive() && desired > 0 && d.GetMinReplicas() == 0:
		return "is told that the object is not active, so it stays at zero or goes there"
	case !d.GetActive() && d.GetBoundBy() == "idle" && value > float64(desired):
		return format.Sprintf("is told %v until its cooldownPeriod is over", value)
	case value != float64(desired):
		return format.Sprintf("is told %v, to get through the HPA's tolerance; the HPA makes that %v", fmt.Sprintf("%.10g", value), landing)
	case landing != desired:
		return format.Sprintf("is told %v, but the HPA's tolerance or behavior keeps the count at %v", desired, landing)
	}
	return ""
}

// section writes a blank line and then aligned columns, if there is anything to write.
func section(w io.Writer, write func(io.Writer)) {
	var b strings.Builder
	columns(&b, write)
	if b.Len() > 0 {
		fmt.Fprint(w, "\n", b.String())
	}
}

func columns(w io.Writer, write func(io.Writer)) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	write(table)
	_ = table.Flush() // nothing can be done about a closed output
}

// line writes one line. Text from a policy or a source stays text: it cannot move the terminal's cursor, or a column.
func line(w io.Writer, text string, args ...any) {
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			args[i] = strings.Map(func(r rune) rune {
				if unicode.IsControl(r) {
					return ' '
				}
				return r
			}, text)
		}
	}
	fmt.Fprintln(w, format.Sprintf(text, args...))
}
