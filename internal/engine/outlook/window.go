package outlook

import (
	"context"
	"maps"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/headroom/headroom/internal/config/decode"
	"github.com/headroom/headroom/internal/config/yamlcheck"
	"github.com/headroom/headroom/internal/engine/status"
	"github.com/headroom/headroom/internal/round"
	"github.com/headroom/headroom/internal/text/format"
	"github.com/headroom/headroom/internal/text/message"
	"github.com/headroom/headroom/pkg/decide"
	"github.com/headroom/headroom/pkg/policy"
	"github.com/headroom/headroom/pkg/window"
	pb "github.com/headroom/headroom/proto/headroom/v1"
)

// longest is how much of a long window is looked at.
const longest = 31 * 24 * time.Hour

func named(w *policy.Window, name string) bool { return w.Name == name || w.Calendar == name }

// CheckWindow is the part of preflight that needs only the statuses, for the next opening of a window or a calendar entry.
func CheckWindow(ctx context.Context, statuses []*status.Status, name string) (*pb.CheckWindowResponse, error) {
	opening, from, err := nextOpening(statuses, name)
	if err != nil {
		return nil, err
	}
	reply := &pb.CheckWindowResponse{Start: timestamppb.New(opening.Start), End: timestamppb.New(opening.End), Timezone: opening.Start.Location().String()}
	o := New(ctx, statuses, func(status.Object) bool { return true }, from, min(opening.End.Sub(from), longest))
	for _, object := range o.Objects {
		first, target := object.Object[0], object.Object[0].Object.Target()
		need := &pb.Need{
			Namespace: first.Object.Metadata.Namespace, Name: first.Object.Metadata.Name, ApiVersion: target.APIVersion, Kind: target.Kind, Target: target.Name,
			CurrentReplicas: int32(object.Current()), PeakReplicas: int32(object.Peak()),
		}
		add := func(check Check, blocking bool, m message.Message) {
			reply.Findings = append(reply.Findings, &pb.Finding{Object: first.Object.Key(), Check: string(check), Blocking: blocking, Message: format.OneLine(m.String())})
		}
		for _, b := range object.Bookings {
			if named(b.Window, name) {
				need.InWindow, need.PeakReplicas = true, max(need.GetPeakReplicas(), int32(b.Next.Floor))
				for _, f := range o.Findings(b) {
					add(f.Check, true, f.Message)
				}
				for _, m := range object.cautions(b) {
					add(Bounds, false, m)
				}
			}
		}
		for _, s := range object.Object {
			switch has := mentions(s, name); {
			case s.Shadow && has && !need.GetInWindow():
				add(Bounds, false, message.New("outlook.shadow", name))
			case s.Shadow:
			case s.Fault != nil && (has || s.Err != nil): // a policy that cannot be read may have the window too
				add(Reading, has, message.New("outlook.noDecision", message.Lines(s.Faults())))
			case s.Rejected != nil && has:
				add(Reading, false, message.New("policy.lastValid", decode.Problems(s.Rejected)))
			case has && !need.GetInWindow():
				add(Bounds, false, message.New("outlook.opensAtAnotherTime", name))
			}
		}
		need.PeakReplicas = int32(overridden(int(need.GetPeakReplicas()), &first.Observation, opening))
		if need.GetInWindow() || need.GetPeakReplicas() > need.GetCurrentReplicas() {
			reply.Needs = append(reply.Needs, need)
		}
	}
	return reply, ctx.Err()
}

// cautions are about a booking that may be as meant, and so block nothing.
func (o *Object) cautions(b *Booking) (all []message.Message) {
	if w := b.Window; !w.HasFloor() && w.Calendar != "" && w.Max != nil && *w.Max > o.Current() {
		all = append(all, message.New("outlook.noFloor", w.Name))
	}
	for _, other := range o.Bookings {
		if most := other.Window.Max; other != b && b.Window.HasFloor() && most != nil && *most < b.Next.Floor {
			all = append(all, message.New("outlook.underCeiling", other.Window.Name, *most))
		}
	}
	if b.Observation.KEDA.OtherTriggers {
		all = append(all, message.New("outlook.otherTriggers"))
	}
	return all
}

// overridden returns a peak under the overrides that last into an opening.
func overridden(peak int, o *decide.Observation, opening window.Span) int {
	raised := peak
	for _, v := range o.Overrides {
		if v.Until.After(later(opening.Start, o.Now)) {
			raised = max(raised, min(max(round.Up(float64(peak)*v.Factor), v.Min), o.HPA.Max))
		}
	}
	return raised
}

func mentions(s *status.Status, name string) bool {
	return slices.ContainsFunc([]*policy.Policy{s.Policy, decode.Salvage(s.Err), decode.Salvage(s.Rejected)}, func(p *policy.Policy) bool {
		return p != nil && slices.ContainsFunc(p.Windows, func(w policy.Window) bool { return named(&w, name) })
	})
}

// nextOpening returns the first opening of any object's window of this name, joined with those that start within
// a day of it, as in other time zones. From is when the first floor begins to rise.
func nextOpening(statuses []*status.Status, name string) (all window.Span, from time.Time, _ error) {
	type opening struct {
		window.Span
		rises time.Time
	}
	var openings []opening
	known := map[string]bool{}
	for _, s := range statuses {
		if s.Policy == nil || s.Shadow {
			continue
		}
		for i := range s.Policy.Windows {
			w := &s.Policy.Windows[i]
			known[w.Name], known[w.Calendar] = true, true
			for _, o := range s.Decision.Windows {
				if named(w, name) && o.Name == w.Name {
					openings = append(openings, opening{o.Span, later(o.Opens.Add(-w.Ramp), s.Observation.Now)})
				}
			}
		}
	}
	switch delete(known, ""); {
	case openings == nil && known[name]:
		return all, from, message.NewError("outlook.noOpening", name)
	case openings == nil:
		return all, from, message.NewError("outlook.noSuchWindow", format.Quoted(name), yamlcheck.Suggest(name, slices.Sorted(maps.Keys(known))))
	}
	slices.SortFunc(openings, func(a, b opening) int { return a.Start.Compare(b.Start) })
	all, from = openings[0].Span, openings[0].rises
	for _, o := range openings {
		if o.Start.Sub(all.Start) < 24*time.Hour {
			if all.End = later(all.End, o.End); o.rises.Before(from) {
				from = o.rises
			}
		}
	}
	return all, from, nil
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
