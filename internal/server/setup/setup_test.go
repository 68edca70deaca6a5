package setup

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/spf13/pflag"

	"github.com/headroom/headroom/internal/config"
	"github.com/headroom/headroom/internal/source"
)

func load(t *testing.T, files map[string]string, args ...string) *Setup {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	flags := pflag.NewFlagSet("", pflag.PanicOnError)
	loader := NewLoader(flags, true)
	_ = flags.Parse(append(args, "--config", filepath.Join(dir, "headroom.yaml")))
	c, err := loader.Load()
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestAFlagBeatsAVariableWhichBeatsTheFile(t *testing.T) {
	t.Setenv("HEADROOM_GRPC_ADDRESS", "variable")
	t.Setenv("HEADROOM_HTTP_ADDRESS", "variable")
	got := load(t, map[string]string{"headroom.yaml": "{grpcAddress: file, httpAddress: file, interval: 1m}"}, "--grpc-address", "flag").Server
	if want := (config.Server{GRPCAddress: "flag", HTTPAddress: "variable", WebhookAddress: ":9443", StateName: "headroom", Interval: time.Minute, HPASyncPeriod: 15 * time.Second, HPATolerance: 0.1}); got != want {
		t.Errorf("got %+v", got)
	}
}

func TestASourceSendsItsCredentialsHeadersAndParams(t *testing.T) {
	requests := make(chan string, 1)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		requests <- strings.Join([]string{r.URL.Path, r.Header.Get("Authorization"), r.Header.Get("X-Scope-OrgID"), r.FormValue("extra.Label"), r.FormValue("deny_partial_response")}, " ")
	}))
	defer server.Close()
	c := load(t, map[string]string{"token": "t0ken\n", "headroom.yaml": `
sources:
  - name: vm
    url: ` + server.URL + `/select/1/prometheus/
    flavor: victoriametrics
    params: {extra.Label: a=b}
    http: {authorization: {credentials_file: token}, http_headers: {X-Scope-OrgID: {values: [shop]}}}`})
	_, _ = c.Clients.Query(t.Context(), source.Request{Source: "vm"}, time.Now())
	if got, want := <-requests, "/select/1/prometheus/api/v1/query Bearer t0ken shop a=b 1"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
