package e2e

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/headroom/headroom/e2e/stack"
)

const botToken, botSecret = "t0ken-of-the-bot", "SECs3cret-of-the-bot"

// bot is a stand-in for a DingTalk group's bot. Under /hang it never answers.
type bot struct {
	ns    *stack.Namespace
	mu    sync.Mutex
	texts []string
}

func (b *bot) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var body struct{ Text struct{ Content string } }
	data, _ := io.ReadAll(r.Body)
	mac := hmac.New(sha256.New, []byte(botSecret))
	mac.Write([]byte(r.FormValue("timestamp") + "\n" + botSecret))
	switch {
	case r.URL.Path == "/hang":
		<-r.Context().Done()
	case r.FormValue("access_token") != botToken || json.Unmarshal(data, &body) != nil:
		fmt.Fprintf(w, `{"errcode": 400101, "errmsg": "no such bot as %s"}`, r.URL)
	case r.FormValue("sign") != base64.StdEncoding.EncodeToString(mac.Sum(nil)):
		fmt.Fprint(w, `{"errcode": 310000, "errmsg": "sign not match"}`)
	default:
		b.mu.Lock()
		defer b.mu.Unlock()
		b.texts = append(b.texts, strings.Split(body.Text.Content, "\n\n")...) // a few may share a request
		fmt.Fprint(w, `{"errcode": 0, "errmsg": "ok"}`)
	}
}

// heard waits for n messages in all that mention parts, checks that no more follow, and returns them.
func (b *bot) heard(n int, parts ...string) (all string) {
	check := func() error {
		b.mu.Lock()
		defer b.mu.Unlock()
		if len(b.texts) != n {
			return fmt.Errorf("the bot has %d messages, want %d: %q", len(b.texts), n, b.texts)
		}
		all = strings.Join(b.texts, "\n\n")
		return mentions(all, parts...)
	}
	b.ns.Eventually(check)
	b.ns.Consistently(6*time.Second, check)
	return all
}

// botConfig starts a bot, and returns a config with it, a receiver that hangs, and one whose token is wrong.
func botConfig(t *testing.T, ns *stack.Namespace) (*bot, string) {
	b := &bot{ns: ns}
	server := httptest.NewServer(b)
	t.Cleanup(server.Close)
	ns.WriteFile("url", server.URL+"/robot/send?access_token="+botToken+"\n")
	ns.WriteFile("hangs", server.URL+"/hang?access_token="+botToken)
	ns.WriteFile("wrong", server.URL+"/robot/send?access_token=old-"+botToken)
	ns.WriteFile("secret", botSecret+"\n")
	return b, fmt.Sprintf(`
cluster: prod-sh
sources: [{name: prometheus, url: %q}]
notifyDefaults: {appIDLabel: example.com/app-id, environment: production, help: Ask the SREs}
notify:
  - {name: team, type: dingtalk, urlFile: url, secretFile: secret, namespaces: [%s]}
  - {name: elsewhere, type: dingtalk, urlFile: url, secretFile: secret, namespaces: [elsewhere]}
  - {name: hangs, type: webhook, urlFile: hangs, secretFile: secret}
  - {name: wrong, type: dingtalk, urlFile: wrong, secretFile: secret}
`, cluster.Prometheus.URL, ns.Name)
}

func wantEvents(ns *stack.Namespace, want ...string) {
	ns.Eventually(func() error {
		got := strings.Fields(ns.Kubectl("get", "events", "--field-selector", "source=headroom", "-o", "jsonpath={.items[*].reason}"))
		if slices.Sort(got); !slices.Equal(got, want) {
			return fmt.Errorf("headroom's Events are %v, want %v", got, want)
		}
		return nil
	})
}

func TestTwoReplicasTellOfEachThingOnce(t *testing.T) {
	t.Parallel()
	ns := cluster.Namespace(t)
	role, err := stack.Run("", "helm", "template", "notifier", stack.Repo("deploy/chart"), "--namespace", ns.Name, "--show-only", "templates/rbac.yaml")
	ns.Must(err)
	ns.Apply(role)
	group, config := botConfig(t, ns)
	flags := []string{"--config", ns.WriteFile("headroom.yaml", config), "--kubeconfig", ns.KubeconfigFor(ns.Name, "notifier"), "--log-level", "debug"}
	first, second := ns.Headroom(flags...), ns.Headroom(flags...)
	service := ns.Proxy(first.Address, second.Address)

	qps, web := ns.Gauge("qps", 50), ns.Deployment("web", 1)
	trigger := service.Trigger(qpsPolicy, qps)
	web.Scale(stack.ScaledObject{Min: 1, Max: 10}, trigger)
	ns.Kubectl("label", "scaledobject", "web", "example.com/app-id=10042")
	first.WaitForLog("asked")

	// The second is asked too, as it is when KEDA has two connections, so both race for the Event.
	ref, err := json.Marshal(map[string]any{"namespace": ns.Name, "name": "web", "scalerMetadata": trigger.Metadata})
	ns.Must(err)
	ns.Eventually(func() error {
		_, err := stack.Run("", "grpcurl", "-plaintext", "-d", string(ref), second.Address, "externalscaler.ExternalScaler/IsActive")
		return err
	})
	qps.Set(150)
	web.WaitFor(2)
	group.heard(1, "App ID: 10042", "Environment: production", "Cluster: prod-sh", "Replicas: 1 → 2", "Metric: qps", "Threshold: 100", "Current value: 150", "Ask the SREs")
	wantEvents(ns, "ScaledUp")
	ns.Must(mentions(ns.Kubectl("describe", "scaledobject", "web"), "1 → 2 replicas, bound by signal/qps: 150 at 100 per replica"))

	var exposed string
	ns.Eventually(func() error {
		a, _ := stack.Get(first.URL + "/metrics")
		b, _ := stack.Get(second.URL + "/metrics")
		exposed = a + b
		return mentions(exposed, `notifications_events_total{result="written"} 1`, `notifications_events_total{result="taken"} 1`,
			`notifications_sent_total{receiver="team"} 1`, `notifications_dropped_total{reason="refused",receiver="wrong"} 1`, `notifications_queued{receiver="hangs"} 1`)
	})

	web.Scale(stack.ScaledObject{Min: 1, Max: 10}, service.Trigger(`signals: [{name: "<@all>", total: 1, perReplica: 1}]`))
	if text := group.heard(2, "has a broken policy", "all>"); strings.ContainsAny(text, "<@") {
		t.Errorf("a mention got through:\n%s", text)
	}
	wantEvents(ns, "PolicyBroken", "ScaledUp")

	// A replica that remembers nothing takes over, in the middle of the problem.
	logs := first.Log() + second.Log()
	second.Kill()
	ns.Must(second.Start())
	first.Kill()
	ns.Eventually(func() error {
		metrics, _ := stack.Get(second.URL + "/metrics")
		return mentions(metrics, "\nheadroom_serving 1")
	})
	group.heard(2)

	// The problem ends while no replica runs, so only its Event says that there was one.
	logs += second.Log()
	second.Stop()
	web.Scale(stack.ScaledObject{Min: 1, Max: 10}, trigger)
	ns.Must(second.Start())
	group.heard(3, "Resolved: 10042 has a working policy again")
	wantEvents(ns, "PolicyMended", "ScaledUp")

	logs += second.Log()
	ns.Must(mentions(logs, "errcode 400101"))
	neverRefused(t, logs)
	for _, unwanted := range []string{botToken, botSecret, "/robot/send", "cannot list Events", "cannot write an Event"} {
		if strings.Contains(logs+exposed, unwanted) {
			t.Errorf("%q is in a log or a metric", unwanted)
		}
	}
}

func TestAPromoWhosePodsAreLateIsToldOf(t *testing.T) {
	t.Parallel()
	ns := cluster.Namespace(t)
	group, config := botConfig(t, ns)
	headroom := ns.Headroom("--config", ns.WriteFile("headroom.yaml", config))
	web := ns.Rollout("web", 0, "{canary: {}}", stack.ReadyAfter+": 1h")
	start := time.Now().UTC().Add(10 * time.Second)
	web.Scale(stack.ScaledObject{Min: 0, Max: 10},
		headroom.Trigger("windows: [{name: promo, start: %q, duration: 1h, min: 1, lead: 1m}]", start.Format(time.RFC3339)))
	web.WaitFor(1)
	group.heard(2, "Replicas: 0 → 1\nWindow: promo\nStart: "+start.Format(time.DateTime), "End: "+start.Add(time.Hour).Format(time.DateTime),
		"not ready at the start of a window", "0 ready, of the 1 needed")
	wantEvents(ns, "ScaledUp", "WindowNotReady")

	ns.WriteFile("headroom.yaml", strings.Replace(config, "help:", "language: zh, help:", 1))
	headroom.WaitForLog("config reloaded")
	web.Age(time.Second) // which makes its pod ready
	group.heard(3, "恢复：web 不再缺少就绪副本")
	wantEvents(ns, "ScaledUp", "WindowNoLongerShort")
}
