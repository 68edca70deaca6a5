package notify

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/common/expfmt"

	"github.com/headroom/headroom/internal/report/changes"
)

// office is a Notifier on synctest's clock, with a stand-in of each type.
type office struct {
	*testing.T
	*Notifier
	standIns  map[string]*standIn
	receivers []*Receiver
	logged    logbook
}

// logbook is a log that a test may read while it is written.
type logbook struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *logbook) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *logbook) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

func (o *office) RoundTrip(r *http.Request) (*http.Response, error) {
	return o.standIns[strings.TrimSuffix(r.URL.Host, ".invalid")].RoundTrip(r)
}

// inOffice takes each receiver's further keys, by type.
func inOffice(t *testing.T, keys map[string]string, test func(*office)) {
	synctest.Test(t, func(t *testing.T) {
		o := &office{T: t, standIns: map[string]*standIn{}}
		o.Notifier = New(slog.New(slog.NewTextHandler(&o.logged, &slog.HandlerOptions{Level: slog.LevelDebug})))
		o.transport = o
		for kind, more := range keys {
			o.standIns[kind] = &standIn{kind: kind}
			o.receivers = append(o.receivers, receiver(t, o.standIns[kind], "https://"+kind+".invalid", more))
		}
		o.Configure(o.receivers)
		defer o.Close()
		test(o)
		synctest.Wait()
		wantNoCredential(t, o.logged.String()+o.metrics())
	})
}

func (o *office) pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (o *office) metrics() string {
	registry := prometheus.NewPedanticRegistry()
	registry.MustRegister(o.Notifier)
	families, err := registry.Gather()
	if err != nil {
		o.Fatal(err)
	}
	var text strings.Builder
	for _, family := range families {
		_, _ = expfmt.MetricFamilyToText(&text, family)
	}
	return text.String()
}

func (o *office) fail(kind string, fault func(http.ResponseWriter, *http.Request) bool) {
	o.standIns[kind].with(func() { o.standIns[kind].fault = fault })
}

func status(code int) func(http.ResponseWriter, *http.Request) bool {
	return func(w http.ResponseWriter, r *http.Request) bool { http.Error(w, r.URL.String(), code); return true }
}

func hang(_ http.ResponseWriter, r *http.Request) bool {
	<-r.Context().Done()
	return true
}

func TestNewsIsRoutedByNamespaceAndKind(t *testing.T) {
	inOffice(t, map[string]string{"slack": "namespaces: [shop, 'team-*']", "wecom": "kinds: [brokenPolicy]", "feishu": ""}, func(o *office) {
		broken := scaling("bank", "ledger")
		broken.Kind = changes.BrokenPolicy
		for _, item := range []changes.Item{scaling("shop", "web"), scaling("team-a", "api"), scaling("bank", "vault"), broken} {
			o.Notify(item)
			o.pass(time.Minute)
		}
		for kind, want := range map[string]string{"slack": "[web api]", "wecom": "[ledger]", "feishu": "[web api vault ledger]"} {
			var got []string
			for _, text := range o.standIns[kind].taken() {
				got = append(got, regexp.MustCompile(`App ID: (.*)`).FindStringSubmatch(text)[1])
			}
			if fmt.Sprint(got) != want {
				t.Errorf("%s heard of %v", kind, got)
			}
		}
	})
}

func TestEightHundredScalingsMakeADigest(t *testing.T) {
	inOffice(t, map[string]string{"dingtalk": "", "feishu": "", "wecom": "", "slack": "", "webhook": ""}, func(o *office) {
		for i := range 800 { // across one sync of the HPA
			item := scaling("shop", fmt.Sprint("a-service-with-quite-a-long-name-as-some-have-", i))
			if o.Notify(item); i == 500 {
				item.Kind = changes.HeldBack
				o.Notify(item)
			}
			time.Sleep(15 * time.Second / 800)
		}
		o.pass(10 * time.Second)
		for kind, s := range o.standIns {
			counted := 0
			for _, text := range s.taken() {
				n, _ := strconv.Atoi(regexp.MustCompile(`Scaled up: (\d+)`).FindStringSubmatch(text)[1])
				counted += n
				wantAll(t, text, "more: kubectl get events", "For help")
			}
			if counted != 800 || len(s.requests) != len(s.taken()) || kind != "webhook" && len(s.requests) != 2 {
				t.Errorf("%s took %d of %d requests, which count %d scalings", kind, len(s.taken()), len(s.requests), counted)
			}
			wantAll(t, o.metrics(), `sent_total{receiver="`+kind+`"} 801`, `queued{receiver="`+kind+`"} 0`)
		}
		wantAll(t, o.standIns["wecom"].taken()[0], "\n- Warning: a-service-with-quite-a-long-name-as-some-have-500")
		listed := 0
		for _, body := range o.standIns["webhook"].bodies {
			var l struct{ Notifications []any }
			_ = json.Unmarshal(body, &l)
			listed += len(l.Notifications)
		}
		if listed != 801 {
			t.Errorf("the webhook was given %d", listed)
		}
	})
}

func TestThreeReplicasThatNeverRestStayInsideTheRateLimit(t *testing.T) {
	inOffice(t, map[string]string{"dingtalk": "", "wecom": "", "feishu": ""}, func(o *office) {
		replicas := []*Notifier{o.Notifier, New(o.log), New(o.log)}
		for _, n := range replicas[1:] {
			n.transport = o
			n.Configure(o.receivers)
			defer n.Close()
		}
		for i := range 1800 {
			replicas[i%3].Notify(scaling("shop", "web"))
			time.Sleep(time.Second / 6)
		}
		o.pass(time.Minute)
		for kind, s := range o.standIns {
			if len(s.requests) != len(s.taken()) || len(s.requests) < 80 {
				t.Errorf("%s took %d of %d", kind, len(s.taken()), len(s.requests))
			}
		}
	})
}

func TestRetriesBackOffAndThenExpire(t *testing.T) {
	inOffice(t, map[string]string{"webhook": ""}, func(o *office) {
		s := o.standIns["webhook"]
		o.fail("webhook", status(http.StatusBadGateway))
		o.Notify(scaling("shop", "web"))
		o.pass(time.Hour)
		for i := 1; i < len(s.requests); i++ {
			if gap, least := s.requests[i].Sub(s.requests[i-1]), min(5*time.Second<<i, 5*time.Minute); gap < least || gap > least*5/4 {
				t.Errorf("retry %d came after %v", i, gap)
			}
		}
		if len(s.requests) < 9 || len(slices.Compact(s.ids)) != 1 {
			t.Errorf("the tries had the IDs %v", s.ids)
		}
		wantAll(t, o.metrics(), `dropped_total{reason="expired",receiver="webhook"} 1`, fmt.Sprint(`failed_total{receiver="webhook"} `, len(s.requests)))
		wantAll(t, o.logged.String(), "notifications dropped", "receiver=webhook dropped=1", "HTTP 502")
	})
}

func TestAServiceThatAsksForAPauseGetsIt(t *testing.T) {
	for kind, c := range map[string]struct {
		others int // messages that something else has just sent through the same bot
		pause  time.Duration
	}{"dingtalk": {20, 10 * time.Minute}, "wecom": {20, time.Minute}, "feishu": {5, 10 * time.Second}, "slack": {1, 30 * time.Second}} {
		inOffice(t, map[string]string{kind: ""}, func(o *office) {
			s := o.standIns[kind]
			s.requests = slices.Repeat([]time.Time{time.Now().Add(quiet)}, c.others)
			o.Notify(scaling("shop", "web"))
			o.pass(time.Hour)
			if tries := s.requests[c.others:]; len(tries) != 2 || tries[1].Sub(tries[0]) < c.pause || len(s.taken()) != 1 {
				t.Errorf("%s took %d, of tries at %v", kind, len(s.taken()), tries)
			}
		})
	}
}

func TestACodeThatCanBeARateLimitIsRetried(t *testing.T) {
	for reply, kind := range map[string]string{`{"errcode":660026}`: "dingtalk", `{"errcode":90030}`: "dingtalk", `{"code":9499}`: "feishu"} {
		inOffice(t, map[string]string{kind: ""}, func(o *office) {
			o.fail(kind, func(w http.ResponseWriter, _ *http.Request) bool { fmt.Fprint(w, reply); return true })
			o.Notify(scaling("shop", "web"))
			o.pass(30 * time.Second)
			o.fail(kind, nil)
			o.pass(5 * time.Minute)
			wantAll(t, o.metrics(), fmt.Sprintf(`sent_total{receiver=%q} 1`, kind))
		})
	}
}

func TestARefusalIsFinalAndARotatedSecretIsUsedAtOnce(t *testing.T) {
	inOffice(t, map[string]string{"feishu": ""}, func(o *office) {
		write(t, o.receivers[0].secretFile, "the-old-s3cret")
		o.Notify(scaling("shop", "web"))
		o.pass(time.Hour)
		write(t, o.receivers[0].secretFile, secret)
		o.Notify(scaling("shop", "web"))
		o.pass(time.Minute)
		wantAll(t, o.metrics(), `dropped_total{reason="refused",receiver="feishu"} 1`, `failed_total{receiver="feishu"} 1`, `sent_total{receiver="feishu"} 1`)
		wantAll(t, o.logged.String(), "19021")
	})
}

func TestAMessageWaitsForItsSecretToBeMounted(t *testing.T) {
	inOffice(t, map[string]string{"feishu": ""}, func(o *office) {
		if err := os.Remove(o.receivers[0].secretFile); err != nil {
			t.Fatal(err)
		}
		o.Configure(o.receivers)
		wantAll(t, o.logged.String(), "cannot be used yet", "secretFile: cannot be read")
		o.Notify(scaling("shop", "web"))
		o.pass(time.Minute)
		write(t, o.receivers[0].secretFile, secret)
		o.pass(5 * time.Minute)
		wantAll(t, o.metrics(), `sent_total{receiver="feishu"} 1`)
	})
}

func TestAReceiverThatHangsDelaysNobodyAndItsQueueIsBounded(t *testing.T) {
	inOffice(t, map[string]string{"wecom": "", "slack": ""}, func(o *office) {
		o.fail("wecom", hang)
		o.Notify(scaling("shop", "first"))
		o.pass(quiet)
		start, problem := time.Now(), scaling("shop", "troubled")
		problem.Kind = changes.BrokenPolicy
		o.Notify(problem)
		for range maxQueued + 99 {
			o.Notify(scaling("shop", "web"))
		}
		if time.Since(start) > 0 || len(o.standIns["slack"].taken()) != 1 {
			t.Errorf("telling took %v, and Slack has %d", time.Since(start), len(o.standIns["slack"].taken()))
		}
		o.pass(time.Minute)
		wantAll(t, o.metrics(), `queued{receiver="wecom"} 5001`, `dropped_total{reason="full",receiver="wecom"} 100`, `queued{receiver="slack"} 0`)
		wantAll(t, o.logged.String(), "queue of notifications is full", "timed out after 10s")
		o.fail("wecom", nil)
		o.pass(5 * time.Minute)
		wantAll(t, strings.Join(o.standIns["wecom"].taken(), "\n"), "first scaled up", "troubled has a broken policy", "Scaled up: 4999")
	})
}

func TestAReloadKeepsAQueueOrCountsItsLoss(t *testing.T) {
	inOffice(t, map[string]string{"slack": "", "wecom": ""}, func(o *office) {
		o.fail("slack", status(http.StatusInternalServerError))
		o.fail("wecom", status(http.StatusInternalServerError))
		o.Notify(scaling("shop", "web"))
		o.pass(time.Minute)
		o.Configure([]*Receiver{receiver(t, o.standIns["slack"], "https://slack.invalid", "language: zh")})
		o.fail("slack", nil)
		o.pass(5 * time.Minute)
		wantAll(t, fmt.Sprint(o.standIns["slack"].taken()), "web 已扩容")
		wantAll(t, o.logged.String(), `left the config" receiver=wecom dropped=1`)
		if strings.Contains(o.metrics(), "wecom") {
			t.Errorf("a receiver that has gone still has series:\n%s", o.metrics())
		}
	})
}

func TestAStopSendsWhatWaitsAndIsNotHeldUp(t *testing.T) {
	inOffice(t, map[string]string{"slack": "", "wecom": ""}, func(o *office) {
		o.fail("wecom", hang)
		o.Notify(scaling("shop", "web"))
		start := time.Now()
		if o.Close(); len(o.standIns["slack"].taken()) != 1 || time.Since(start) > flushTime {
			t.Errorf("Slack has %d, after %v", len(o.standIns["slack"].taken()), time.Since(start))
		}
		wantAll(t, o.logged.String(), "receiver=wecom dropped=1")
	})
}
