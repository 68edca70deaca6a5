package diff

import (
	"errors"
	"io"
	"slices"

	"github.com/headroom/headroom/internal/cli/explain"
	"github.com/headroom/headroom/internal/cli/table"
	"github.com/headroom/headroom/internal/text/format"
	pb "github.com/headroom/headroom/proto/headroom/v1"
)

// Change is one object's count without an edit, and with it.
type Change struct {
	Key           string
	From, To      int
	NotLive       bool // it has no target in the cluster yet, so nothing can be said
	Before, After explain.Object
}

// Changes pairs a preview's decisions. An object that has no headroom trigger yet starts from its current count.
func Changes(preview *pb.PreviewEditResponse) (changes []Change) {
	before := map[string]explain.Object{}
	for _, o := range explain.ByObject(preview.GetBefore()) {
		before[o.Key()] = o
	}
	for _, o := range explain.ByObject(preview.GetAfter()) {
		c := Change{Key: o.Key(), From: o.Current(), To: o.Expected(), Before: before[o.Key()], After: o}
		if c.Before != nil {
			c.From = c.Before.Expected()
		}
		c.NotLive = c.Before == nil && o.Lead().GetState() == "no-target"
		changes = append(changes, c)
	}
	return changes
}

// Faults returns the errors that the edit leaves the objects with.
func Faults(changes []Change) error {
	var errs []error
	for _, c := range changes {
		for _, d := range c.After {
			if d.GetError() != "" && !c.NotLive {
				errs = append(errs, errors.New(d.GetError()))
			}
		}
	}
	return errors.Join(errs...)
}

// Over returns an error for each object whose count moves by more than a share of it.
func Over(changes []Change, most float64) error {
	var errs []error
	for _, c := range changes {
		if moved := float64(max(c.To-c.From, c.From-c.To)) / float64(max(c.From, 1)); moved > most*(1+1e-9) {
			errs = append(errs, errors.New(format.Sprintf("%v: the count moves by %v, which is over --max-change %v", c.Key, format.Percent(moved), format.Percent(most))))
		}
	}
	return errors.Join(errs...)
}

// Write writes a line for each change, with the reason for a new count and the warnings that are new.
func Write(w io.Writer, changes []Change) {
	for _, c := range changes {
		switch {
		case c.NotLive:
			table.Line(w, "%v: is not running in this cluster, so there is nothing to compare", c.Key)
			continue
		case c.After.Lead().GetError() != "":
			table.Line(w, "%v: has an error, so there is no decision", c.Key)
			continue
		}
		table.Line(w, "%v: %v → %v", c.Key, c.From, c.To)
		lead := c.After.Lead()
		if c.From != c.To {
			reason := ""
			for _, step := range lead.GetSteps() {
				if step.GetName() == lead.GetBoundBy() {
					reason = ": " + step.GetReason()
				}
			}
			table.Line(w, "    bound by %v%v", lead.GetBoundBy(), reason)
			for _, note := range lead.GetNotes() {
				table.Line(w, "    %v", note)
			}
		}
		if running := c.After.Current(); running != c.From {
			table.Line(w, "    %v run now", running)
		}
		for _, warning := range c.After.Warnings() {
			if !slices.Contains(c.Before.Warnings(), warning) {
				table.Line(w, "  ! %v", warning)
			}
		}
	}
}
