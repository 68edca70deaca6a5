package server

import (
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"slices"

	"github.com/headroom/headroom/internal/report/metrics"
	"github.com/headroom/headroom/internal/server/admission"
	"github.com/headroom/headroom/pkg/policy"
)

func (s *server) routes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", metrics.Handler(s.registry, s.scaler.Reporting))
	mux.HandleFunc("/", s.whenReady(s.replica.HTTP(s.decisionRoutes()).ServeHTTP))
	mux.Handle(webhookRoute, http.NotFoundHandler()) // it has a port of its own
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", s.whenReady(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") }))
	return mux
}

// decisionRoutes are those that the leader answers for every replica.
func (s *server) decisionRoutes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/", s.page)
	mux.Handle(webhookRoute, admission.Handler(s.scaler))
	mux.HandleFunc("GET /v1/permitted-rate/{namespace}/{name}", s.permittedRate)
	return mux
}

func (s *server) whenReady(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if !s.ready.Load() {
			http.Error(w, "headroom is starting or stopping; try again", http.StatusServiceUnavailable)
			return
		}
		next(w, r)
	}
}

func limitsAccesses(b policy.Budget) bool { return b.Accesses != nil }

type permittedRate struct {
	EventsPerSecond float64 `json:"eventsPerSecond"`
	PerReplica      float64 `json:"perReplica"`
	ValidForSeconds float64 `json:"validForSeconds"`
}

func (s *server) permittedRate(w http.ResponseWriter, r *http.Request) {
	namespace, name := r.PathValue("namespace"), r.PathValue("name")
	rate := permittedRate{EventsPerSecond: math.Inf(1), ValidForSeconds: math.Ceil(s.settings.Interval.Seconds())}
	code, problem := http.StatusNotFound, "there is no such ScaledObject with a budget that limits accesses"
	for _, st := range s.scaler.Ask(namespace, name) {
		switch total, each, ok := st.PermittedRate(); {
		case ok && total < rate.EventsPerSecond:
			rate.EventsPerSecond, rate.PerReplica = total, each
		case !ok && (st.Fault != nil || slices.ContainsFunc(st.Policy.Budgets, limitsAccesses)):
			code, problem = http.StatusServiceUnavailable, "the permitted rate cannot be worked out now; keep to the last one, and see `headroom explain`"
		}
	}
	if math.IsInf(rate.EventsPerSecond, 1) {
		http.Error(w, namespace+"/"+name+": "+problem, code)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(rate) // the caller has gone
}
