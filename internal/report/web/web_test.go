package web

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"
)

var lists = []string{"/", "/budgets", "/windows"}

func TestEmptyViewsSayWhatToDo(t *testing.T) {
	s := newSite(t, "")
	s.get("/").says("No ScaledObject uses headroom yet", "Build a policy")
	s.get("/budgets").says("No policy has a budget")
	s.get("/windows").says("No window opens")
	s.apply("shop/cart", 2, asksFor(2))
	for _, path := range lists {
		s.get(path+"?q=zebra").says("Nothing matches “zebra”", "Clear the search")
	}
	for _, name := range []string{"shop/gone", "shop/", "/cart", "cart", ""} {
		w := s.send(httptest.NewRequest(http.MethodGet, "/object?name="+name, nil))
		if w.Code != http.StatusNotFound || !strings.Contains(w.Body.String(), "See the fleet") {
			t.Errorf("the object %q: got status %d, want 404 and a way back", name, w.Code)
		}
	}
}

func TestPageFollowsTheBrowsersLanguage(t *testing.T) {
	s := newSite(t, "")
	s.apply("shop/cart", 2, asksFor(3))
	s.apply("shop/typo", 2, "signals: [{name: qps, total: 1, perReplica: 0}]")
	s.language = "zh-CN,zh;q=0.9,en;q=0.8"
	s.get("/").says("11月11日 周三", "策略有误", "signals[0].perReplica: 必须大于 0", "扩容中", "负载 300，每副本承载 100")
	s.language = "de,en;q=0.5,zh;q=0.1"
	s.get("/").says("Wed Nov 11", "Broken policy", "Scaling up", "300 at 100 per replica")
}

func TestMarkupStaysText(t *testing.T) {
	const markup = `"><img src=x onerror=alert(1)>@all`
	source := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(map[string]string{"status": "error", "error": "refused " + markup})
	}))
	defer source.Close()
	s := newSite(t, "{cluster: '"+markup+"', sources: [{name: vm, url: '"+source.URL+"'}]}")
	s.apply("shop/"+markup, 2, "signals: [{name: qps, total: 'up"+markup+"', perReplica: 1}]\n"+
		"windows: [{name: lunch, start: '12:00', end: '13:00', min: 4}]\nbudgets: [{name: db, connections: {perReplica: 1, max: 9}}]")
	s.apply("shop/broken", 2, "signals: [{name: '"+markup+"'}]")
	s.wake()

	escaped := url.QueryEscape(markup)
	for _, s.language = range []string{"en", "zh"} {
		s.get("/").says("shop/"+markup, "refused "+markup)
		for _, path := range []string{"/", "/budgets", "/windows", "/builder", "/?q=" + escaped, "/object?name=shop/broken", "/object?name=shop/" + escaped} {
			s.get(path).says(markup).lacks("<img src=x", `"><img src=x`)
		}
		s.ok(s.post(weekly("windows[0].name", markup))).says("<img src=x").lacks("<img src=x")
		s.ok(s.post(weekly("scalerAddress", markup))).says(markup).lacks("<img src=x")
	}
}

func TestNoSourceAddressOrCredentialIsShown(t *testing.T) {
	echo := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = json.NewEncoder(w).Encode(map[string]string{"status": "error", "error": "no route for http://" + r.Host + r.URL.Path})
	}))
	defer echo.Close()
	down := httptest.NewServer(nil)
	down.Close()
	secret := func(s *httptest.Server) string {
		return "http://admin:hunter2@" + s.Listener.Addr().String() + "/tenant-7"
	}
	s := newSite(t, "sources: [{name: down, url: '"+secret(down)+"'}, {name: echo, url: '"+secret(echo)+"'}]")
	s.apply("shop/a", 2, "signals: [{name: qps, total: up, perReplica: 1}]")
	s.apply("shop/b", 2, "signals: [{name: qps, total: {query: up, source: echo}, perReplica: 1}]")
	s.apply("shop/c", 2, "signals: [{name: qps, total: '"+secret(down)+"', perReplica: 1}]")
	s.apply("shop/d", 2, "signals: [{name: qps, total: {query: up, source: '"+secret(down)+"'}, perReplica: 1}]")
	s.wake()

	s.get("/").says("could not reach source down", "was refused by source echo: no route for [URL]")
	for _, s.language = range []string{"en", "zh"} {
		for _, path := range []string{"/", "/object?name=shop/a", "/object?name=shop/b", "/object?name=shop/c", "/object?name=shop/d"} {
			s.get(path).lacks("hunter2", "127.0.0.1", "tenant-7")
		}
	}
}

func TestEveryLinkIsRelativeAndAnswers(t *testing.T) {
	s := newSite(t, "")
	s.apply("shop/cart", 2, asksFor(2)+"windows: [{name: lunch, start: '12:00', end: '13:00', min: 4}]\n"+
		"budgets: [{name: db, connections: {perReplica: 1, max: 9}}]")
	link := regexp.MustCompile(`(?:href|src)="([^"#]*)"`)
	seen := map[string]bool{}
	for queue := []string{"./"}; len(queue) > 0; queue = queue[1:] {
		w := s.send(httptest.NewRequest(http.MethodGet, "/"+strings.TrimPrefix(queue[0], "./"), nil))
		if !strings.HasPrefix(w.Header().Get("Content-Security-Policy"), "default-src 'none'") {
			t.Errorf("%s has no strict content policy", queue[0])
		}
		if w.Code != http.StatusOK {
			t.Fatalf("%s: got status %d", queue[0], w.Code)
		}
		if !strings.HasPrefix(w.Header().Get("Content-Type"), "text/html") {
			continue
		}
		p := s.ok(w)
		p.lacks(" style=", "ZgotmplZ")
		for _, match := range link.FindAllStringSubmatch(p.html, -1) {
			if to := match[1]; strings.HasPrefix(to, "/") || strings.Contains(to, "://") {
				t.Errorf("%s links to %s, which a path prefix would break", queue[0], to)
			} else if !seen[to] {
				seen[to], queue = true, append(queue, to)
			}
		}
	}
	if !seen["object?name=shop%2fcart"] || !seen["static/builder.js"] {
		t.Errorf("reached only %v", seen)
	}
}
