package window

import "time"

// A wall time is what a local clock shows, stored as a time.Time in UTC.

const day = 24 * time.Hour

func offset(t time.Time) time.Duration {
	_, seconds := t.Zone()
	return time.Duration(seconds) * time.Second
}

func wallOf(t time.Time) time.Time { return t.UTC().Add(offset(t)) }

// instant returns when loc's clocks first reach wall. A time in a daylight-saving gap is reached
// when the gap ends, and one in a repeated hour the first time round.
func instant(wall time.Time, loc *time.Location) time.Time {
	byOldOffset := wall.Add(-offset(wall.Add(-day).In(loc))).In(loc)
	if wallOf(byOldOffset).Equal(wall) {
		return byOldOffset
	}
	byNewOffset := wall.Add(-offset(byOldOffset)).In(loc)
	if wallOf(byNewOffset).Equal(wall) {
		return byNewOffset
	}
	gapEnd, _ := byOldOffset.ZoneBounds()
	return gapEnd
}

// latestWall returns the latest whole second that loc's clocks have shown by t. It differs from
// what they show at t only the second time through a repeated hour.
func latestWall(t time.Time, loc *time.Location) time.Time {
	t = t.Truncate(time.Second).In(loc)
	wall := wallOf(t)
	if changed, _ := t.ZoneBounds(); !changed.IsZero() {
		if before := wallOf(changed.Add(-time.Second)); before.After(wall) {
			return before
		}
	}
	return wall
}
