package forecast

// levelSpans are the spans of the moving averages towards which the load may be drawn back.
var levelSpans = [...]float64{3, 10, 30, 2 * hour, 12 * hour}

// A predictor makes a prediction from each sample, and learns from it when it comes due.
type predictor struct {
	horizon int

	last, before float64
	highest      float64
	levels       [len(levelSpans)]average
	cycles       cycles

	open     []prediction // those that have not come due, by the minute they are due
	current  prediction
	change   regression
	margin   margin
	checked  int // how many have come due
	refitted int64
}

// A prediction is kept until it comes due, to be learned from.
type prediction struct {
	due    int64
	local  int64   // the minute when it was made
	from   float64 // the load then
	lesson lesson  // of that load
	terms  terms
	likely float64
	spread spread
}

func newPredictor(horizon int) predictor {
	return predictor{horizon: horizon, open: make([]prediction, horizon), cycles: newCycles()}
}

// observe returns the prediction made from a sample.
func (p *predictor) observe(s sample, lesson lesson) *prediction {
	p.highest = max(p.highest, s.load)
	slot := &p.open[mod(s.minute, p.horizon)]
	if slot.due == s.minute {
		p.check(slot, s.load, min(lesson, slot.lesson))
	}
	period := s.minute / refitEvery
	if period != p.refitted {
		p.refitted = period
		p.change.refit()
		p.margin.refit()
	}
	*slot = p.predict(s)
	slot.lesson = lesson
	p.current = *slot
	if lesson >= pattern {
		p.cycles.learn(s.local, s.load)
	}
	return slot
}

// learnLate gives the cycles samples of the past. The open predictions get the terms that they would have had,
// so that a peak that has just come again shows how far its cycle can be trusted.
func (p *predictor) learnLate(samples []sample) {
	p.addAhead(-1)
	for _, s := range samples {
		p.cycles.learn(s.local, s.load)
	}
	p.addAhead(+1)
}

func (p *predictor) addAhead(sign float64) {
	for i := range p.open {
		open := &p.open[i]
		for j := range p.cycles {
			p.cycles[j].addAhead(open.terms[firstCycleTerm+j*termsPerCycle:], open.local, p.horizon, sign)
		}
	}
}

func (p *predictor) check(due *prediction, load float64, lesson lesson) {
	p.checked++
	if lesson >= pattern {
		p.change.add(&due.terms, load-due.from)
	}
	if lesson == everything {
		p.margin.add(due.spread, load-due.likely, load)
	}
}

func (p *predictor) predict(s sample) prediction {
	next := prediction{due: s.minute + int64(p.horizon), local: s.local, from: s.load}
	if next.due-p.current.due > staleAfter {
		p.resume(s.load)
	}
	t := next.terms[:0]
	t = append(t, s.load-p.last, p.last-p.before)
	p.before = p.last
	p.last = s.load
	for i, span := range levelSpans {
		t = append(t, p.levels[i].add(s.load, span)-s.load)
	}
	for i := range p.cycles {
		t = p.cycles[i].appendTerms(t, s.local, p.horizon, p.levels[2].mean)
	}
	next.likely = min(max(0, s.load+p.change.predict(&next.terms)), reach*p.highest)
	next.spread = p.margin.spread(next.likely)
	return next
}

// resume starts again from a load: what came before a gap says nothing about the trend after it.
func (p *predictor) resume(load float64) {
	p.last = load
	p.before = load
	clear(p.levels[:])
	for i := range p.cycles {
		p.cycles[i].resume()
	}
}
