package status

import (
	"math"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/headroom/headroom/internal/text/format"
	"github.com/headroom/headroom/internal/text/message"
	"github.com/headroom/headroom/pkg/decide"
	"github.com/headroom/headroom/pkg/policy"
	pb "github.com/headroom/headroom/proto/headroom/v1"
)

// JSON is how the API's messages are written: with their zero values.
var JSON = protojson.MarshalOptions{EmitDefaultValues: true}

// List returns the API's form of statuses.
func List(statuses []*Status) *pb.ListDecisionsResponse {
	list := &pb.ListDecisionsResponse{Decisions: make([]*pb.Decision, 0, len(statuses))}
	for _, object := range ByObject(statuses) {
		for _, s := range object {
			d := s.Proto()
			d.ExpectedReplicas = new(count(object.Expected()))
			list.Decisions = append(list.Decisions, d)
		}
	}
	return list
}

// Proto returns the API's form of the status.
func (s *Status) Proto() *pb.Decision {
	d, o, target := &s.Decision, &s.Observation, s.Object.Target()
	out := &pb.Decision{
		Namespace: s.Object.Metadata.Namespace, Name: s.Object.Metadata.Name, Trigger: count(s.Index),
		Target: target.Kind + "/" + target.Name, MinReplicas: count(o.HPA.Min), MaxReplicas: count(o.HPA.Max),
		Time: timestamppb.New(o.Now), WarmPods: count(s.Pods().Warm), WarmingPods: count(s.Warming()), State: string(s.Health().State),
		CurrentReplicas: count(d.Current), DesiredReplicas: count(d.Desired), LandingReplicas: count(d.Landing),
		ReportedValue: d.Reported, Active: d.Active, Unavailable: d.Blind,
		Budgets: convert(d.Budgets, budget),
	}
	if s.Shadow {
		c := s.Comparison
		out.Shadow = &pb.Shadow{
			ObservedSeconds: c.Observed.Seconds(), MoreSeconds: c.More.Seconds(), FewerSeconds: c.Fewer.Seconds(),
			MostMore: count(c.MostMore), MostFewer: count(c.MostFewer),
		}
	}
	if s.Fault != nil {
		out.Error = text(s.Fault.Error())
		out.Warnings = strings.Split(out.GetError(), "\n")
		return out
	}
	out.BoundBy, out.Notes = d.Bound.String(), append(s.notes(), s.missingForecasts()...)
	out.Readings = convert(s.Inputs(), func(in *policy.Input) *pb.Reading { return reading(in, &o.Readings[in.Index]) })
	out.Steps = convert(d.Steps, func(step decide.Step) *pb.Step {
		return &pb.Step{Name: step.Rule.String(), Kind: string(step.Rule.Kind), Replicas: count(step.Replicas), Reason: text(step.Reason.String())}
	})
	out.Drains = convert(d.Drains, func(drain decide.Drain) *pb.Drain {
		return &pb.Drain{Signal: drain.Signal, DrainSeconds: drain.Seconds, BestDrainSeconds: drain.BestSeconds}
	})
	out.Windows, out.PolicyHash = convert(d.Windows, opening), s.PolicyHash()
	out.Overrides = convert(d.Overrides, func(o *policy.Override) *pb.Override {
		return &pb.Override{Name: o.Name, ClusterWide: o.ClusterWide, Reason: text(o.Reason), Until: timestamppb.New(o.Until)}
	})
	out.Warnings = convert(d.Warnings, func(w decide.Warning) string { return text(w.String()) })
	out.WarningDetails = convert(d.Warnings, func(w decide.Warning) *pb.Warning {
		return &pb.Warning{Kind: string(w.Kind), Name: w.Name, Message: text(w.String())}
	})
	return out
}

func (s *Status) notes() (notes []string) {
	if s.WhatIf == nil {
		return nil
	}
	if s.WhatIf.Waits() {
		notes = append(notes, message.New("whatIf.waits", format.Replicas(s.WhatIf.Last.Desired)).String())
	}
	var skipped []string
	if s.Policy.ScaleUpFor > 0 {
		skipped = append(skipped, "scaleUp")
	}
	if s.Policy.ScaleDownFor > 0 {
		skipped = append(skipped, "scaleDown")
	}
	if slices.ContainsFunc(s.Policy.Signals, func(sig policy.Signal) bool { return sig.IsGuard() }) {
		skipped = append(skipped, "holdFor")
	}
	if slices.ContainsFunc(s.Policy.Budgets, func(b policy.Budget) bool { return b.Measured != nil }) {
		skipped = append(skipped, "measuredLag")
	}
	if len(skipped) == 0 {
		return notes
	}
	return append(notes, "not applied, since explain has no history: "+strings.Join(skipped, ", "))
}

func (s *Status) missingForecasts() (notes []string) {
	for _, signal := range s.Policy.Signals {
		if r := &s.Observation.Readings[signal.Main.Index]; signal.MaxUnserved > 0 && (r.Forecast == nil || r.Forecast.Plan == nil) {
			notes = append(notes, signal.Name+" has only its headroom as a margin so far: maxUnserved needs a query with two days of history, up to the present")
		} else if signal.Forecast && r.Forecast == nil {
			notes = append(notes, signal.Name+" has no forecast yet: that needs a query with a day of history, up to the present")
		}
	}
	return notes
}

var qualities = map[decide.Quality]string{decide.Good: "good", decide.Kept: "kept", decide.Default: "default", decide.Unusable: "unusable"}

func reading(in *policy.Input, r *decide.Reading) *pb.Reading {
	out := &pb.Reading{Name: in.Name, Quality: qualities[r.Quality]}
	if r.Quality != decide.Unusable {
		out.Value = new(r.Value)
	}
	if r.Quality == decide.Kept {
		out.AgeSeconds = new(r.Age.Seconds())
	}
	if r.Cause != nil {
		out.Fault = string(r.Cause.Kind)
	}
	if in.Query != nil {
		out.Query, out.Trigger = in.Query.Expr, in.Query.Trigger
	}
	if f := r.Forecast; f != nil {
		out.Forecast = &pb.Forecast{Value: f.Value, AheadSeconds: f.Ahead.Seconds(), Error: f.Error}
		if p := f.Plan; p != nil {
			out.Forecast.Plan = &pb.Plan{
				Load: p.Load, Margin: p.Margin, KeepSeconds: p.Keep.Seconds(), MaxUnserved: p.Goal, Unserved: p.Unserved, ReplayedSeconds: p.Replayed.Seconds(),
			}
		}
	}
	return out
}

func budget(b decide.BudgetUse) *pb.Budget {
	out := &pb.Budget{
		Name: b.Name, Shared: b.Shared, MaxReplicas: count(b.MaxReplicas),
		AccessesPerEvent: b.AccessesPerEvent, MaxEventsPerSecond: b.MaxEventsPerSecond, RequiredCapacity: b.RequiredCapacity,
		HeldReplicas: count(b.Held), HeldAccesses: b.Accesses, HeldConnections: b.Connections,
		AccessLimit: b.AccessLimit, ConnectionLimit: b.ConnectionLimit, CostUnknown: b.CostUnknown, Measured: b.Measured,
	}
	if b.Correction > 0 {
		out.Correction = &b.Correction
	}
	return out
}

func opening(o decide.Opening) *pb.Window {
	_, offset := o.Start.Zone()
	out := &pb.Window{
		Name: o.Name, Opens: timestamppb.New(o.Opens), Start: timestamppb.New(o.Start), End: timestamppb.New(o.End),
		Floor: count(o.Floor), Unsized: o.Unsized, Timezone: o.Start.Location().String(), UtcOffsetSeconds: count(offset),
	}
	if o.Ceiling != nil {
		out.Ceiling = new(count(*o.Ceiling))
	}
	return out
}

func convert[From, To any](from []From, each func(From) To) []To {
	to := make([]To, len(from))
	for i, v := range from {
		to[i] = each(v)
	}
	return to
}

func count(n int) int32 { return int32(max(min(n, math.MaxInt32), math.MinInt32)) }

// text keeps one tenant's bad bytes from making a whole list impossible to encode.
func text(s string) string { return strings.ToValidUTF8(s, "�") }
