package metrics

import (
	"bufio"
	"fmt"
	"strconv"
	"strings"

	"github.com/headroom/headroom/internal/engine/status"
)

// writeObjects writes each gauge for each status, in Prometheus's text format. An error stays in out.
func writeObjects(out *bufio.Writer, statuses []*status.Status) {
	identities := make([]string, len(statuses))
	for i, st := range statuses {
		// Not "namespace": that is the label of the scraped pod, and Prometheus would rename ours.
		identities[i] = fmt.Sprintf(`{object_namespace="%s",object="%s",trigger="%d",shadow="%t"`,
			escape(st.Object.Metadata.Namespace), escape(st.Object.Metadata.Name), st.Index, st.Shadow)
	}
	for _, g := range gauges {
		s := series{out: out, gauge: g}
		for i, st := range statuses {
			s.identity = identities[i]
			g.read(st, &s)
		}
	}
}

var escaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func escape(value string) string { return escaper.Replace(value) }

// series writes one gauge's samples.
type series struct {
	gauge
	out       *bufio.Writer
	identity  string // the labels of the trigger at hand, with the brace left open
	described bool
}

// add writes a sample, with a value for each of the gauge's own labels.
func (s *series) add(value float64, labelValues ...string) {
	if !s.described {
		s.described = true
		fmt.Fprintf(s.out, "# HELP %[1]s %[2]s\n# TYPE %[1]s gauge\n", s.name, s.help)
	}
	line := append(append(s.out.AvailableBuffer(), s.name...), s.identity...)
	for i, label := range s.labels {
		line = append(append(append(line, ','), label...), `="`...)
		line = append(append(line, escape(labelValues[i])...), '"')
	}
	line = strconv.AppendFloat(append(line, "} "...), value, 'g', -1, 64)
	_, _ = s.out.Write(append(line, '\n'))
}
