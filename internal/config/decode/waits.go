package decode

import "github.com/headroom/headroom/pkg/policy"

func scaleUpKey(p *policy.Policy) key {
	return waitSection("scaleUp", "The signals must ask for more for this long.", keys{
		{"for", durationValue, "How long.", required("give.duration", into(&p.ScaleUpFor, node.Duration))},
	})
}

func scaleDownKey(p *policy.Policy) key {
	const (
		forDoc       = "The signals must ask for fewer for this long. Default 5m if the HPA's window is 0, else 0s."
		afterDropDoc = "Replicas are kept for this long after a load falls suddenly. Default 1h."
	)
	readFor := func(n node) {
		wait, isGiven := n.Duration()
		p.ScaleDownFor = wait
		p.NoWait = isGiven && wait == 0
	}
	return waitSection("scaleDown", "How long a scale-down waits.", keys{
		{"for", durationValue, forDoc, readFor},
		{"afterDrop", durationValue, afterDropDoc, optional(&p.AfterDrop, node.Duration)},
	})
}

// waitSection is a section with advice for someone who writes a duration in place of its map.
func waitSection(name, doc string, inner keys) key {
	k := section(name, doc, inner)
	k.read = func(n node) {
		if n.Present() && !n.IsMap() {
			n.Fail("policy.waitIsNotAMap")
			return
		}
		inner.readAll(n)
	}
	return k
}
