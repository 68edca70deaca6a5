package window

import (
	"strings"

	cron "github.com/netresearch/go-cron"

	"github.com/headroom/headroom/internal/text/format"
	"github.com/headroom/headroom/internal/text/message"
)

type cronOption = cron.ParseOption

const (
	cronOptions    = cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.DowOrDom | cron.DomL
	lenientOptions = cronOptions | cron.LenientSteps
	kedaOptions    = lenientOptions | cron.DowStepToSaturday // to KEDA, the weekdays 1/2 leave out Sunday
)

var fieldFaults = [...]string{"time.badMinute", "time.badHour", "time.badDayOfMonth", "time.badMonth", "time.badDayOfWeek"}

func parseCron(fields []string, options cronOption) (Moment, error) {
	m := Moment{recurs: readCron(fields, options)}
	if m.forKEDA = m.recurs; strings.Contains(fields[4], "/") {
		m.forKEDA = readCron(fields, kedaOptions)
	}
	if m.recurs != nil {
		return m, nil
	}
	for i, field := range fields {
		alone := []string{"*", "*", "*", "*", "*"}
		if alone[i] = field; readCron(alone, options) == nil {
			return Moment{}, message.NewError("time.badCron", message.Subject, message.New(fieldFaults[i], format.Quoted(format.Clip(field, 40))))
		}
	}
	return Moment{}, message.NewError("time.notFiveFields", message.Subject)
}

// readCron returns nil for fields that are not valid.
func readCron(fields []string, options cronOption) *recurrence {
	const star = 1 << 63 // how the parser marks a field that was written *
	schedule, _ := cron.MustNewParser(options).Parse(strings.Join(fields, " "))
	s, ok := schedule.(*cron.SpecSchedule)
	if !ok {
		return nil
	}
	r := &recurrence{minutes: set(s.Minute &^ star), hours: set(s.Hour &^ star), months: set(s.Month &^ star), days: set(s.Dom &^ star)}
	for _, last := range s.DomConstraints {
		r.beforeLast |= 1 << last.N
	}
	if weekdays := Days(s.Dow) & everyDay; (s.Dom|s.Dow)&star != 0 {
		r.weekdays = weekdays
	} else {
		r.weekdays, r.orWeekdays = everyDay, weekdays
	}
	return r
}
