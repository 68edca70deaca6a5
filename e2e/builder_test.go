package e2e

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/headroom/headroom/e2e/stack"
)

func TestBuilderKeepsAPromoAndCopiesOnlyWhatIsCurrent(t *testing.T) {
	t.Parallel()
	ns := cluster.Namespace(t)
	headroom := ns.Headroom()
	backend, err := url.Parse(headroom.URL)
	ns.Must(err)
	var stalled sync.RWMutex
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		stalled.RLock()
		defer stalled.RUnlock()
		httputil.NewSingleHostReverseProxy(backend).ServeHTTP(w, r)
	}))
	t.Cleanup(proxy.Close)
	b := openBrowser(t, ns, "en-US", "light", 1280)
	const entries, current = `document.querySelectorAll(".entry").length`, "#preview:not([aria-busy])"

	b.do(chromedp.Navigate(proxy.URL + "/builder"))
	b.enter("namespace", ns.Name)
	for _, kind := range []string{"qps", "cpu", "memory", "latency", "backlog", "once", "own"} {
		b.click("[data-add=" + kind + "]")
	}
	b.enter("windows[0].expect", "8x")
	b.enter("windows[0].rampDown", "30m")
	b.enter("budgets[0].signal", "qps")
	b.waitFor(current, "The policy is valid.", "expect: 8x", "rampDown: 30m")

	b.do(chromedp.Navigate(proxy.URL+"/windows"), chromedp.Navigate(proxy.URL+"/builder"), chromedp.Reload())
	b.waitFor(current, "The policy is valid.", "expect: 8x", ns.Name)
	b.want(entries, "7")

	// The second click lands on the next entry's button, which has moved up.
	b.eval(`for (const detail of [1, 2]) document.querySelector("[data-list=signals] [data-remove]").dispatchEvent(new MouseEvent("click", {bubbles: true, detail}))`)
	b.want(entries, "6")
	b.click("[data-list=signals] [data-undo]")
	b.want(`document.getElementsByName("signals[0].name")[0].value`, "qps")
	b.waitFor(current, "The policy is valid.")

	b.eval(`document.addEventListener("copy", () => window.copied = getSelection().toString())`)
	func() {
		stalled.Lock()
		defer stalled.Unlock()
		b.enter("signals[0].perReplica", "2")
		time.Sleep(time.Second) // so that an answer about 2 is on its way
		b.do(chromedp.KeyEvent("5"))
		b.eval(`document.querySelector("[data-copy]").click()`)
		b.want("window.copied", "undefined")
	}()
	b.waitFor(current, "perReplica: 25")
	b.click("[data-copy]")
	b.waitFor("[data-copy]", "Copied")
	copied := b.eval("window.copied")
	ns.Must(mentions(copied, "perReplica: 25"))
	admits(t, ns, copied)

	queries := b.eval(`[...document.querySelectorAll("textarea")].map(field => field.value).join("\n")`)
	for query := range strings.Lines(strings.NewReplacer("$namespace", ns.Name, "$target", "my-app").Replace(queries)) {
		if _, err := stack.Get(cluster.Prometheus.URL + "/api/v1/query?query=" + url.QueryEscape(query)); err != nil {
			t.Errorf("%s: %v", query, err)
		}
	}
	b.want(`document.querySelectorAll("textarea").length`, "6")
}
