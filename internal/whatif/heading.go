package whatif

import (
	"slices"

	"github.com/headroom/headroom/pkg/decide"
	"github.com/headroom/headroom/pkg/keda"
)

// Answer returns what KEDA learns of a decision.
func Answer(d *decide.Decision) keda.Answer {
	return keda.Answer{Value: d.Reported, Active: d.Active, Failed: d.Blind}
}

// AppendAnswers adds what KEDA learns of the trigger's decision to the answers for its object.
func (t *Trigger) AppendAnswers(answers []keda.Answer, d *decide.Decision) []keda.Answer {
	if t.Unknown.Exist() {
		answers = append(answers, keda.Answer{Unknown: t.Unknown})
	}
	if t.Policy == nil || t.Policy.Shadow || t.Observation.Target.Frozen {
		return answers
	}
	return append(answers, Answer(d))
}

// Heading returns the count that the trigger's object is heading for, given all the answers for it.
func (t *Trigger) Heading(answers []keda.Answer) int {
	o := &t.Observation
	isKnown := func(a keda.Answer) bool { return !a.Unknown.Exist() }
	if !o.KEDA.Pause.All && !slices.ContainsFunc(answers, isKnown) {
		return o.Target.Replicas
	}
	return o.KEDA.Settle(o.HPA, o.Target.Replicas, o.Target.Running, answers...)
}
