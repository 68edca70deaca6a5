package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/headroom/headroom/e2e/stack"
)

const offline = "#offline:not([hidden])"

// refresh does what coming back to the tab does.
func (b *browser) refresh() { b.eval(`document.dispatchEvent(new Event("visibilitychange"))`) }

func TestPageSaysWhenItIsNotCurrent(t *testing.T) {
	t.Parallel()
	ns := cluster.Namespace(t)
	headroom := ns.Headroom()
	ns.Deployment("cart", 2).Scale(stack.ScaledObject{Min: 1, Max: 20}, headroom.Trigger(qpsPolicy, "vector(200)"))
	backend, err := url.Parse(headroom.URL)
	ns.Must(err)
	var ownAnswer atomic.Int64 // the status with which the proxy answers by itself, or 0
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if status := int(ownAnswer.Load()); status != 0 {
			http.Error(w, "no backend, or sign in", status)
		} else {
			httputil.NewSingleHostReverseProxy(backend).ServeHTTP(w, r)
		}
	}))
	t.Cleanup(proxy.Close)
	b := openBrowser(t, ns, "en-US", "light", 1280, "Failed to load resource")
	b.do(chromedp.Navigate(proxy.URL + "/?q=" + ns.Name + "/"))
	b.waitFor("tbody", "cart")

	// The page is left to its own timer here, which must not give up on a request before that has timed out.
	ns.Must(syscall.Kill(headroom.PID(), syscall.SIGSTOP))
	b.waitFor(offline, "cannot be reached")
	ns.Must(syscall.Kill(headroom.PID(), syscall.SIGCONT))
	b.waitFor("#offline[hidden]")

	for _, status := range []int64{http.StatusNotFound, http.StatusServiceUnavailable, http.StatusOK} {
		ownAnswer.Store(status)
		b.refresh()
		b.waitFor(offline, "cannot be reached")
		b.waitFor("tbody", "cart")
		ownAnswer.Store(0)
		b.refresh()
		b.waitFor("#offline[hidden]")
	}

	b.eval(`getSelection().selectAllChildren(document.querySelector("tbody"))`)
	b.refresh()
	b.waitFor("#paused:not([hidden])", "paused while text is selected")
	b.eval(`getSelection().removeAllRanges()`)
	b.waitFor("#paused[hidden]")
}

func TestPageOfTheWeekAndBudgetsInASourceOutage(t *testing.T) {
	t.Parallel()
	ns := cluster.Namespace(t)
	capacity, cost, planned := ns.Gauge("capacity", 10_000), ns.Gauge("cost", 5), ns.Gauge("planned", 9000)
	prometheus := ns.Prometheus("")
	headroom := ns.Headroom("--config", ns.WriteFile("headroom.yaml",
		fmt.Sprintf("prometheus: %s\nbudgets: [{name: page-db, capacity: '%s'}]", prometheus.URL, capacity)))
	start, object := time.Now().Add(24*time.Hour), stack.ScaledObject{Min: 1, Max: 100}
	const signal = "signals: [{name: qps, total: 400, perReplica: 100}]\n"
	orders := ns.Deployment("orders", 4)
	orders.Scale(object, headroom.Trigger(signal+"budgets: [{name: page-db, accesses: '%s'}]", cost))
	ns.Deployment("mail", 4).Scale(object, headroom.Trigger(signal+"budgets: [{name: page-db, accesses: 1}]"))
	ns.Deployment("cart", 4).Scale(object, headroom.Trigger(signal+"windows: [{name: promo, %s, expect: {qps: '%s'}}]", between(start, start.Add(time.Hour)), planned))
	b := openBrowser(t, ns, "en-US", "light", 1280)
	view := func(name string, phrases ...string) {
		t.Helper()
		b.do(chromedp.Navigate(headroom.URL + "/" + name + "?q=" + ns.Name + "/"))
		b.waitFor("main", phrases...)
	}
	view("windows", "at least 90", "At the present load")
	view("budgets", "2,400 of 10,000 in use")

	prometheus.Stop()
	view("budgets", "2,400 of 10,000 in use", "A reading of this budget is failing")
	view("windows", "a reading that is not current", "At the load that can be read")

	headroom.Kill()
	ns.Must(headroom.Start())
	view("budgets", "400 in use; the capacity cannot be read", "Members whose cost cannot be read: 1")
	b.want(`document.querySelectorAll(".meter rect").length > 0`, "true")
	view("windows", "floor unknown", "a reading that is not current")
	b.want(`/at least|present load/.test(document.querySelector("main").innerText)`, "false")
	went(t, orders, 4)
}
