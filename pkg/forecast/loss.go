package forecast

// On a noisy load, a surge may be too small to be told from the noise, and yet lose more than ten days may.
// So the worst day counts for at most worstShare of what may be lost, once there are fewestDays to compare.
const (
	worstShare = 0.3
	fewestDays = 3
)

// A loss is load that went unserved. It fades with time.
type loss struct{ total, today, worstDay float32 }

func (l *loss) add(load float64) {
	l.total += float32(load)
	l.today += float32(load)
	l.worstDay = max(l.worstDay, l.today)
}

func (l *loss) endDay() { l.today = 0 }

func (l *loss) fade(by float64) {
	l.total *= float32(by)
	l.today *= float32(by)
	l.worstDay *= float32(by)
}

// counted is the loss to compare with the load that is allowed to go unserved, over so many days.
func (l *loss) counted(allowed float64, days int) float64 {
	if days < fewestDays {
		return float64(l.total)
	}
	return float64(l.total) - max(0, float64(l.worstDay)-worstShare*allowed)
}
