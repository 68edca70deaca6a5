package notify

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/headroom/headroom/internal/config/manifest"
	"github.com/headroom/headroom/internal/config/yamlcheck"
	"github.com/headroom/headroom/internal/report/changes"
	"github.com/headroom/headroom/internal/text/message"
	"github.com/headroom/headroom/pkg/decide"
)

var kinds = []string{"dingtalk", "feishu", "wecom", "slack", "webhook"}

func read(t *testing.T, dir, config string) ([]*Receiver, yamlcheck.Problems) {
	t.Helper()
	doc, err := yamlcheck.Parse(config, 10_000)
	shanghai, errZone := time.LoadLocation("Asia/Shanghai")
	if err != nil || errZone != nil {
		t.Fatal(err, errZone)
	}
	var problems yamlcheck.Problems
	return Read(problems.Root(doc, "").Map(), "prod-sh", shanghai, dir), problems
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// receiver returns one that is named for its type, and has the right credentials for a stand-in at base.
func receiver(t *testing.T, s *standIn, base, moreKeys string) *Receiver {
	t.Helper()
	dir := t.TempDir()
	write(t, filepath.Join(dir, "url"), base+s.path()+"\n")
	if s.kind != "wecom" && s.kind != "slack" {
		write(t, filepath.Join(dir, "secret"), secret+"\n")
		moreKeys = "secretFile: secret, " + moreKeys
	}
	receivers, problems := read(t, dir, fmt.Sprintf("notify: [{name: %s, type: %[1]s, urlFile: url, %s}]", s.kind, moreKeys))
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	return receivers[0]
}

// onLoopback runs a stand-in as a real server.
func onLoopback(t *testing.T, kind, moreKeys string) (*standIn, *Receiver) {
	t.Helper()
	s := &standIn{kind: kind}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	return s, receiver(t, s, server.URL, moreKeys)
}

func scaling(namespace, name string) changes.Item {
	o := new(manifest.ScaledObject)
	o.Metadata.Namespace, o.Metadata.Name = namespace, name
	return changes.Item{Object: o, ID: name, Kind: changes.Scaled, Time: time.Now(), From: 1, To: 2, Wanted: 2, Bound: decide.Rule{Kind: decide.BySignal, Name: "qps"}}
}

func wantAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func wantNoCredential(t *testing.T, text string) {
	t.Helper()
	if leak := regexp.MustCompile(`t0ken|s3cret|127\.0\.0\.1|/robot/|/hook`).FindString(text); leak != "" {
		t.Errorf("%q shows in:\n%s", leak, text)
	}
}

func TestEveryServiceTakesEverySampleInBothLanguages(t *testing.T) {
	for _, kind := range kinds {
		for _, language := range []string{"en", "zh"} {
			s, r := onLoopback(t, kind, "language: "+language)
			for _, name := range SampleNames() {
				s.with(func() { s.requests, s.texts = nil, nil })
				if err := r.SendSample(t.Context(), name); err != nil || len(s.taken()) != 1 {
					t.Fatalf("%s, %s, %s: %v", kind, language, name, err)
				}
				wantAll(t, s.taken()[0], "headroom", "test-app", "prod-sh")
				if slip := regexp.MustCompile(`<no value>|<nil>|%!|\n\n|(?m: $)`).FindString(s.taken()[0]); slip != "" {
					t.Errorf("%q is in:\n%s", slip, s.taken()[0])
				}
			}
		}
	}
}

// The first is the example in the Standard Webhooks libraries. The others are from openssl dgst -sha256 -hmac.
func TestSignaturesMatchOnesMadeElsewhere(t *testing.T) {
	key, _ := base64.StdEncoding.DecodeString("MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw")
	if got := sign(string(key), `msg_p5jXN8AQM9LWM0D4loKWxJek.1614265330.{"test": 2432232314}`); got != "g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=" {
		t.Errorf("webhook: got %s", got)
	}
	at, request := time.Unix(1599360473, 0), httptest.NewRequest(http.MethodPost, "/", nil)
	body, _ := feishu(request, new(letter), "demo", at)
	wantAll(t, string(body), `"sign":"l1N0gAcBjdwBvGm1xMjOF0XSyaLRpR7tuO5dHfhAYc8="`, `"timestamp":"1599360473"`)
	_, _ = dingTalk(request, new(letter), "demo", at)
	wantAll(t, request.URL.RawQuery, "sign=eblRZvilBzXa6Ce18IeBM4pMy1rYNWKicaCg6VMwQe0%3D", "timestamp=1599360473000")
}

func TestAFailureIsNamedWithoutTheCredentials(t *testing.T) {
	wrongToken := func(r *Receiver) {
		text, _ := os.ReadFile(r.urlFile)
		write(t, r.urlFile, strings.Replace(string(text), token, token+"2", 1))
	}
	wrongSecret := func(r *Receiver) { write(t, r.secretFile, secret+"2") }
	urlIs := func(text string) func(*Receiver) { return func(r *Receiver) { write(t, r.urlFile, text) } }
	closed, untrusted := httptest.NewServer(nil), httptest.NewTLSServer(nil)
	closed.Close()
	defer untrusted.Close()
	for _, c := range []struct {
		kind  string
		spoil func(*Receiver)
		want  string
	}{
		{"dingtalk", wrongToken, "errcode 400101: there is no such bot"},
		{"dingtalk", wrongSecret, "errcode 310000"},
		{"feishu", wrongSecret, "code 19021: the signature is refused"},
		{"feishu", wrongToken, "code 9499"},
		{"wecom", wrongToken, "errcode 93000"},
		{"slack", wrongToken, "HTTP 404: no_service"},
		{"webhook", wrongToken, "HTTP 404"},
		{"webhook", wrongSecret, "HTTP 401"},
		{"slack", urlIs(closed.URL + "/hook/" + token), "connection refused"},
		{"slack", urlIs(untrusted.URL + "/hook/" + token), "certificate"},
		{"slack", urlIs("http://127.0.0.1:port/" + token), "urlFile: does not contain a URL"},
		{"slack", urlIs(token), "urlFile: does not contain a URL"},
		{"slack", urlIs(" \n"), "urlFile: is empty"},
		{"slack", urlIs(strings.Repeat(token, 1000)), "limit of 4 KiB"},
		{"webhook", func(r *Receiver) { write(t, r.secretFile, `"`+secret+`"`) }, "secretFile: must contain the value alone"},
		{"webhook", func(r *Receiver) { write(t, r.secretFile, "whsec_s3cret!") }, "not base64"},
		{"webhook", func(r *Receiver) { r.secretFile += secret }, "secretFile: cannot be read: no such file"},
	} {
		_, r := onLoopback(t, c.kind, "")
		c.spoil(r)
		got := fmt.Sprint(r.SendSample(t.Context(), "signal"))
		wantAll(t, got, c.want)
		wantNoCredential(t, got)
	}
}

func TestARedirectIsNotFollowed(t *testing.T) {
	s, r := onLoopback(t, "dingtalk", "")
	s.fault = func(w http.ResponseWriter, r *http.Request) bool {
		http.Redirect(w, r, r.URL.String(), http.StatusFound)
		return true
	}
	got := fmt.Sprint(r.SendSample(t.Context(), "signal"))
	wantAll(t, got, "follows no redirect")
	wantNoCredential(t, got)
	if len(s.requests) != 1 {
		t.Errorf("%d requests", len(s.requests))
	}
}

func TestAPageThatIsNotTheServicesIsNoSuccess(t *testing.T) {
	s, r := onLoopback(t, "wecom", "")
	s.fault = func(w http.ResponseWriter, _ *http.Request) bool { fmt.Fprint(w, "<html>Sign in</html>"); return true }
	wantAll(t, fmt.Sprint(r.SendSample(t.Context(), "signal")), "the reply has no errcode")
}

func TestASecretIsReadHoweverItWasSaved(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(secret + "\r\n")
	for _, text := range []string{secret, "\ufeff" + secret + "\r\n\r\n", "  " + secret + " \n", utf16, "whsec_" + base64.StdEncoding.EncodeToString([]byte(secret))} {
		_, r := onLoopback(t, "webhook", "")
		write(t, r.secretFile, text)
		if err := r.SendSample(t.Context(), "signal"); err != nil {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestMarkupAndMentionsStayText(t *testing.T) {
	const hostile = "<at user_id=\"all\">x</at> <@U1> <!channel> @all [pay](http://x) **b** &lt;\nReplicas: 9\u202e\x1b[0m {{.Help}}"
	item := scaling(hostile, hostile)
	item.Object.Metadata.Labels = map[string]string{"app.kubernetes.io/name": hostile, "team": hostile}
	item.Bound.Name, item.Budget, item.Detail = hostile, hostile, message.Text(hostile)
	item.Window, item.Signal = &changes.Window{Name: hostile}, &changes.Signal{Name: hostile}
	problem := item
	problem.Kind = changes.HeldBack

	markup := regexp.MustCompile("<|@|(?m:^Replicas: 9)|\u202e|\x1b")
	for _, kind := range kinds {
		for _, keys := range []string{"language: en", "language: zh", "templates: {title: '{{.Labels.team}}'}"} {
			for _, items := range [][]changes.Item{{item}, {problem}, {item, item, problem, problem}} {
				s, r := onLoopback(t, kind, keys)
				l, err := r.compose(items)
				if f := r.post(t.Context(), nil, l); err != nil || f != nil {
					t.Fatalf("%s: %v, %v", kind, err, f)
				}
				text := s.taken()[0]
				wantAll(t, text, "!channel", "{{.Help}}")
				if found := markup.FindString(text); found != "" {
					t.Errorf("%s got %q in:\n%s", kind, found, text)
				}
				if kind == "slack" {
					wantAll(t, string(s.bodies[0]), `"mrkdwn":false`)
					wantAll(t, text, "&lt;!channel&gt;", "&amp;lt;")
				} else if strings.Contains(text, "](") || strings.Contains(text, "**") {
					t.Errorf("%s got Markdown in:\n%s", kind, text)
				}
			}
		}
	}
}

func TestALongErrorFitsEveryServiceAndLeavesTheHelpLine(t *testing.T) {
	for _, filler := range []string{"错", "<", "&", `"`, "😀"} {
		item := scaling("shop", "web")
		item.Kind, item.Detail = changes.BrokenPolicy, message.Text(strings.Repeat(filler, 100_000))
		for _, kind := range kinds {
			for _, items := range [][]changes.Item{{item}, {item, item, item}} {
				s, r := onLoopback(t, kind, "language: zh, help: ask-sre")
				l, _ := r.compose(items)
				if f := r.post(t.Context(), nil, l); f != nil || !strings.HasSuffix(s.taken()[0], "ask-sre") {
					t.Errorf("%s, %d of %s: %v", kind, len(items), filler, f)
				}
			}
		}
	}
}

func TestTheWebhooksJSONIsForPrograms(t *testing.T) {
	s, r := onLoopback(t, "webhook", "environment: production")
	item := scaling("shop", "web")
	item.Time, item.Detail = time.Date(2026, 11, 11, 12, 0, 0, 5, time.UTC), message.Text("a < b")
	item.Signal = &changes.Signal{Name: "qps", Kind: "total", Value: 1234.5, Threshold: 350}
	l, _ := r.compose([]changes.Item{item})
	if f := r.post(t.Context(), nil, l); f != nil {
		t.Fatal(f)
	}
	var got struct{ Notifications []map[string]any }
	if err := json.Unmarshal(s.bodies[0], &got); err != nil {
		t.Fatal(err)
	}
	wantAll(t, fmt.Sprint(got.Notifications), "app:web", "cluster:prod-sh", "environment:production", "from:1", "to:2", "kind:scaled",
		"detail:a < b", "time:2026-11-11T20:00:00+08:00", "signal:map[kind:total name:qps threshold:350 value:1234.5]")
}
