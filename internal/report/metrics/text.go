package metrics

import (
	"bufio"
	"fmt"
	"strconv"
	"strings"

	"github.com/headroom/headroom/internal/engine/status"
)

// writeObjects writes each gauge for each trigger, in Prometheus's text format. An error stays in out.
//
// That format goes gauge by gauge. So that only one trigger is explained at a time, the samples are gathered
// first, at 16 bytes each.
func writeObjects(out *bufio.Writer, summaries []*status.Summary) {
	all := make([]series, len(gauges))
	for i := range all {
		all[i] = series{gauge: gauges[i], numbers: map[string]int32{}}
	}
	identities := make([]string, len(summaries))
	for trigger, summary := range summaries {
		st := summary.Explain()
		identities[trigger] = identityOf(st)
		for i := range all {
			s := &all[i]
			s.trigger = int32(trigger)
			s.read(st, s)
		}
	}
	for i := range all {
		all[i].write(out, identities)
	}
}

// identityOf returns the labels that name a trigger, with the brace left open.
func identityOf(st *status.Status) string {
	// Not "namespace": that is the label of the scraped pod, and Prometheus would rename ours.
	return fmt.Sprintf(`{object_namespace="%s",object="%s",trigger="%d",shadow="%t"`,
		escape(st.Object.Metadata.Namespace), escape(st.Object.Metadata.Name), st.Index, st.Shadow)
}

var escaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func escape(value string) string { return escaper.Replace(value) }

// series gathers one gauge's samples.
type series struct {
	gauge
	trigger int32 // the one at hand
	samples []sample

	texts   []string         // of each distinct set of the gauge's own labels
	numbers map[string]int32 // each text's place in texts
	scratch []byte
}

type sample struct {
	value         float64
	trigger, text int32
}

// add takes a sample, with a value for each of the gauge's own labels.
func (s *series) add(value float64, labelValues ...string) {
	text := s.scratch[:0]
	for i, label := range s.labels {
		text = append(append(append(text, ','), label...), `="`...)
		text = append(append(text, escape(labelValues[i])...), '"')
	}
	s.scratch = text
	number, known := s.numbers[string(text)]
	if !known {
		number = int32(len(s.texts))
		s.texts = append(s.texts, string(text))
		s.numbers[s.texts[number]] = number
	}
	s.samples = append(s.samples, sample{value, s.trigger, number})
}

func (s *series) write(out *bufio.Writer, identities []string) {
	if len(s.samples) > 0 {
		fmt.Fprintf(out, "# HELP %[1]s %[2]s\n# TYPE %[1]s gauge\n", s.name, s.help)
	}
	for _, sample := range s.samples {
		line := append(out.AvailableBuffer(), s.name...)
		line = append(line, identities[sample.trigger]...)
		line = append(line, s.texts[sample.text]...)
		line = strconv.AppendFloat(append(line, "} "...), sample.value, 'g', -1, 64)
		_, _ = out.Write(append(line, '\n'))
	}
}
