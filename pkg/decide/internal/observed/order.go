package observed

import "time"

// StartOrder is how a target starts its new pods. The zero value is all at once.
type StartOrder struct {
	InTurn   bool          // each pod is created once the last is ready, as a StatefulSet's are by default
	MinReady time.Duration // minReadySeconds, for which the next pod then waits too
}

// Turn returns the time from one pod's creation to the next one's, for pods that start in turn.
func (o StartOrder) Turn(startup time.Duration) time.Duration {
	const creation = time.Second // for the controller, and for timestamps that are in whole seconds
	return startup + o.MinReady + creation
}

// Time returns how long so many new pods take until all serve, given one pod's startup. It counts turns for a day.
func (o StartOrder) Time(pods int, startup time.Duration) time.Duration {
	const longest = 24 * time.Hour
	if !o.InTurn || pods <= 1 {
		return startup
	}
	turn := o.Turn(startup)
	waitingPods := min(time.Duration(pods-1), longest/turn+1)
	return startup + min(waitingPods*turn, longest) //nolint:durationcheck // the first is a count
}
