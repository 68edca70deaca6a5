package bench

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// The readings on which every object wants its five replicas.
var readings = map[string]float64{"qps": 450, "cpu": 0.5, "p99": 0.1}

// source is a stand-in for Prometheus, which would take the benchmark's cores and not answer in a set time.
// A query is `NAME` for the whole fleet, or `NAME{namespace="…",app="…"}` for one object.
type source struct {
	url     string
	queries atomic.Int64
}

// startSource serves a fleet whose objects have these numbers of pods.
func startSource(b *testing.B, pods []int, delay time.Duration) *source {
	b.Helper()
	whole := map[string][]byte{}
	for metric := range readings {
		var reply strings.Builder
		writeReply(&reply, metric, 0, pods)
		whole[metric] = []byte(reply.String())
	}
	s := new(source)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.queries.Add(1)
		time.Sleep(delay)
		metric, labels, own := strings.Cut(r.FormValue("query"), "{")
		var team, object int
		if _, err := fmt.Sscanf(labels, `namespace="team-%d",app="app-%d"`, &team, &object); own && err == nil {
			writeReply(w, metric, object, []int{replicas})
		} else {
			_, _ = w.Write(whole[metric])
		}
	}))
	b.Cleanup(server.Close)
	s.url = server.URL
	return s
}

// writeReply writes a row for each object from first on or, of cpu, for each of its pods.
func writeReply(to io.Writer, metric string, first int, pods []int) {
	w, comma := bufio.NewWriter(to), ""
	row := func(object int, more string) {
		_, _ = fmt.Fprintf(w, `%s{"metric":{"namespace":%q,"app":%q%s},"value":[0,"%v"]}`, comma, namespaceOf(object), nameOf(object), more, readings[metric])
		comma = ","
	}
	_, _ = w.WriteString(`{"status":"success","data":{"resultType":"vector","result":[`)
	for i, n := range pods {
		object := first + i
		if metric != "cpu" {
			row(object, "")
			continue
		}
		for pod := range n {
			row(object, fmt.Sprintf(`,"pod":%q`, podName(object, pod)))
		}
	}
	_, _ = w.WriteString("]}}")
	_ = w.Flush()
}

// config is the platform's: this source, with each metric in the catalog.
func (s *source) config() string {
	config := "sources: [{name: source, url: '" + s.url + "'}]\nmetrics:\n"
	for metric := range readings {
		config += fmt.Sprintf("  - {name: %s, query: %[1]s, match: {namespace: '${namespace}', app: '${target}'}}\n", metric)
	}
	return config
}

// An input says where one object's policy takes a metric from.
type input func(metric string, object int) string

func fromCatalog(metric string, _ int) string { return "{metric: " + metric + "}" }

func ownQuery(metric string, object int) string { return "'" + query(metric, object) + "'" }

func query(metric string, object int) string {
	return fmt.Sprintf("%s{namespace=%q,app=%q}", metric, namespaceOf(object), nameOf(object))
}
