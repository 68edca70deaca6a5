package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kedacore/keda/v2/pkg/scalers/externalscaler"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
)

// This folder is what users had with the release. Nothing in it may be changed to make a test pass.
const released = "testdata/released/"

func succeed(t *testing.T, args ...string) string {
	t.Helper()
	got := headroom(t, "", args...)
	if got.code != 0 {
		t.Fatalf("headroom %s: %s", strings.Join(args, " "), got.stderr)
	}
	return got.stdout
}

func readReleased(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(released + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestReleasedFilesStillLoad(t *testing.T) {
	wantMatches(t, succeed(t, "validate", "-f", released+"examples", "--config", released+"headroom.yaml"), `headroom triggers: 12, errors: 0`)
	wantMatches(t, succeed(t, "simulate", "-f", released+"examples/rehearsal.yaml", "--trace", "qps="+released+"examples/promo.csv"), "replica-hours")
	wantMatches(t, succeed(t, "notify", "test", "--dry-run", "--config", released+"templates.yaml"), `scaled .* test-app .* 1 2 2 qps  620 at 500`)

	var values map[string]any
	if err := yaml.Unmarshal([]byte(readReleased(t, "values.yaml")), &values); err != nil {
		t.Fatal(err)
	}
	asJSON, _ := json.Marshal(values)
	instance, _ := jsonschema.UnmarshalJSON(strings.NewReader(string(asJSON)))
	if err := jsonschema.NewCompiler().MustCompile("../../deploy/chart/values.schema.json").Validate(instance); err != nil {
		t.Errorf("the released chart values: %v", err)
	}
	config, _ := yaml.Marshal(values["config"])
	succeed(t, "validate", "--config", tempFile(t, "headroom.yaml", string(config)))
}

func TestReleasedOverridesStillAct(t *testing.T) {
	for at, want := range map[string]int{"02:30": 13, "03:30": 14, "04:30": 15, "05:30": 10} {
		got := succeed(t, "explain", "-f", released+"overrides.yaml", "--replicas", "13", "-o", "json",
			"--at", "2027-11-11T"+at+":00Z")
		wantMatches(t, got, fmt.Sprintf(`"desiredReplicas": *%d\b`, want))
	}
}

// names.txt was written by this test's own functions, run on the release.
func TestReleasedNamesAreStillThere(t *testing.T) {
	present := slices.Concat(flagNames(t), commandFields(t), webhookFields(t), serverNames(t))
	pinned := strings.Split(strings.TrimSpace(readReleased(t, "names.txt")), "\n")
	for _, name := range pinned {
		if !slices.Contains(present, name) {
			t.Errorf("released, and now missing: %s", name)
		}
	}
}

func flagNames(t *testing.T) (names []string) {
	for _, command := range []string{"serve", "explain", "validate", "convert", "simulate", "demo", "notify test", "version"} {
		help := succeed(t, append(strings.Fields(command), "--help")...)
		for _, match := range regexp.MustCompile(`(?m)^ +((?:-\w, )?--[\w-]+)`).FindAllStringSubmatch(help, -1) {
			names = append(names, "flag "+command+" "+match[1])
		}
	}
	return names
}

// fields lists the path and the type of every value in a JSON text.
func fields(t *testing.T, what, text string) (names []string) {
	t.Helper()
	var root any
	if err := json.Unmarshal([]byte(text), &root); err != nil {
		t.Fatalf("%s: %v in %s", what, err, text)
	}
	var walk func(path string, value any)
	walk = func(path string, value any) {
		switch value := value.(type) {
		case map[string]any:
			for key, child := range value {
				walk(path+"."+key, child)
			}
		case []any:
			for _, child := range value {
				walk(path+"[]", child)
			}
		default:
			names = append(names, fmt.Sprintf("json %s %s %T", what, path, value))
		}
	}
	walk("", root)
	return names
}

func commandFields(t *testing.T) []string {
	const object = released + "every-field.yaml"
	return slices.Concat(
		fields(t, "explain", succeed(t, "explain", "-f", object, "-o", "json", "--at", "2027-01-01T08:00:00Z")),
		fields(t, "simulate", succeed(t, "simulate", "-f", object, "-o", "json", "--ablate", "--goal", "1%", "--from", "2027-01-01T08:00:00Z")))
}

func webhookFields(t *testing.T) (names []string) {
	bodies := make(chan string, 1)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		bodies <- string(body)
	}))
	defer server.Close()
	config := tempFile(t, "headroom.yaml", fmt.Sprintf("notify: [{name: hook, type: webhook, urlFile: %q}]", tempFile(t, "url", server.URL)))
	for _, sample := range []string{"signal", "window", "cannotCatchUp", "heldBack", "notReady", "brokenPolicy", "resolved", "digest"} {
		succeed(t, "notify", "test", "--config", config, "--sample", sample)
		names = append(names, fields(t, "webhook", <-bodies)...)
	}
	return names
}

func freeAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

// serverNames runs a scaler with no cluster, and lists its routes, its metrics with their labels, and the permitted rate's fields.
func serverNames(t *testing.T) (names []string) {
	source := httptest.NewServer(http.NotFoundHandler())
	defer source.Close()
	grpcAddress, httpAddress := freeAddress(t), freeAddress(t)
	config := tempFile(t, "headroom.yaml", fmt.Sprintf("prometheus: %s\nnotify: [{name: hook, type: webhook, urlFile: %q}]", source.URL, tempFile(t, "url", source.URL)))
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	ended := make(chan int)
	go func() {
		ended <- run(ctx, []string{"serve", "--config", config, "--grpc-address", grpcAddress, "--http-address", httpAddress}, nil, io.Discard, io.Discard)
	}()
	defer func() { stop(); <-ended }()

	conn, err := grpc.NewClient(grpcAddress, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	_, policy, _ := strings.Cut(readReleased(t, "every-field.yaml"), "policy: |\n")
	for name, policy := range map[string]string{"orders": policy, "broken": "signal: []", "unread": "signals: [{name: qps, total: q, perReplica: 1}]"} {
		ref := &externalscaler.ScaledObjectRef{Namespace: "shop", Name: name, ScalerMetadata: map[string]string{"policy": policy}}
		_, _ = externalscaler.NewExternalScalerClient(conn).GetMetrics(ctx, &externalscaler.GetMetricsRequest{ScaledObjectRef: ref}, grpc.WaitForReady(true)) // two are meant to fail
	}

	bodies := map[string]string{}
	for _, route := range []string{
		"GET /", "GET /object?name=shop/orders", "GET /budgets", "GET /windows", "GET /builder", "POST /preview", "GET /static/page.css",
		"GET /healthz", "GET /readyz", "GET /v1/permitted-rate/shop/orders", "GET /metrics",
	} {
		method, path, _ := strings.Cut(route, " ")
		request, _ := http.NewRequestWithContext(ctx, method, "http://"+httpAddress+path, http.NoBody)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		_ = response.Body.Close()
		bodies[path], names = string(body), append(names, fmt.Sprint("route ", route, " ", response.StatusCode))
	}
	for _, match := range regexp.MustCompile(`(?m)^(headroom_\S+) `).FindAllStringSubmatch(bodies["/metrics"], -1) {
		names = append(names, "metric "+regexp.MustCompile(`="[^"]*"`).ReplaceAllString(match[1], ""))
	}
	return append(names, fields(t, "permitted-rate", bodies["/v1/permitted-rate/shop/orders"])...)
}
