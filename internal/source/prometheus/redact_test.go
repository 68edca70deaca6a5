package prometheus_test

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/internal/config"
	"github.com/headroom/headroom/internal/source"
	"github.com/headroom/headroom/internal/source/prometheus"
)

// errorOf returns the error of a query to a server. The keys of its source follow its URL, which has no closing quote.
func errorOf(t *testing.T, keys, query string, serve http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(serve)
	defer server.Close()
	c, err := config.Parse(fmt.Sprintf(`sources: [{name: p, url: "%s%s}]`, server.URL, keys))
	if err != nil {
		t.Fatal(err)
	}
	client, err := prometheus.Connect(c.Sources[0])
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	_, err = client.Query(t.Context(), source.Request{Expr: query}, time.Now())
	if err == nil {
		t.Fatal("the query worked")
	}
	return err.Error()
}

func refuse(w http.ResponseWriter, text string) {
	w.WriteHeader(http.StatusBadRequest)
	_ = json.NewEncoder(w).Encode(map[string]string{"status": "error", "error": text})
}

func TestNoCredentialComesBackInAnError(t *testing.T) {
	encodings := map[string]func(string) string{
		"as it is":  func(s string) string { return s },
		"escaped":   url.QueryEscape,
		"twice":     func(s string) string { return url.QueryEscape(url.PathEscape(s)) },
		"HTML":      html.EscapeString,
		"quoted":    strconv.QuoteToASCII,
		"capitals":  strings.ToUpper,
		"cut short": func(s string) string { return s[:len(s)-2] },
		"base64":    func(s string) string { return base64.RawURLEncoding.EncodeToString([]byte(s)) },
		"hex":       func(s string) string { return hex.EncodeToString([]byte(s)) },
		"bytes":     func(s string) string { return fmt.Sprintf("%d", []byte(s)) },
	}
	replies := map[string]func(w http.ResponseWriter, echo string){
		"an error": func(w http.ResponseWriter, echo string) { refuse(w, "cannot serve "+echo) },
		"a warning": func(w http.ResponseWriter, echo string) {
			warnings := []string{"no store for " + echo}
			_ = json.NewEncoder(w).Encode(map[string]any{"status": "success", "warnings": warnings})
		},
		"a bad redirect": func(w http.ResponseWriter, echo string) {
			w.Header().Set("Location", "/%zz?"+echo)
			w.WriteHeader(http.StatusFound)
		},
	}
	for _, token := range []string{"k9Fq/7Zx+w2Lm=<é>", "opensesame", "correct horse staple", "48151623"} {
		file := filepath.Join(t.TempDir(), "token")
		if err := os.WriteFile(file, []byte(token), 0o600); err != nil {
			t.Fatal(err)
		}
		for _, keys := range []string{
			fmt.Sprintf(`", params: {token: %q}`, token),
			"?token=" + url.QueryEscape(token) + `"`,
			fmt.Sprintf(`", http: {authorization: {credentials_file: %q}}`, file),
			fmt.Sprintf(`", http: {basic_auth: {username: me, password: %q}}`, token),
			fmt.Sprintf(`", http: {http_headers: {X-Key: {secrets: [%q]}}}`, token),
		} {
			for how, encode := range encodings {
				for where, reply := range replies {
					echo := encode(token)
					got := errorOf(t, keys, "up", func(w http.ResponseWriter, r *http.Request) {
						reply(w, echo+" at "+encode(r.URL.String()))
					})
					if strings.Contains(got, echo[1:6]) || strings.Contains(got, "token") {
						t.Fatalf("%s, %s in %s: %s", keys, how, where, got)
					}
				}
			}
		}
	}
}

func TestASourceWithCredentialsStillSaysWhatIsWrongWithAQuery(t *testing.T) {
	for _, text := range []string{
		`invalid parameter "query": 1:5: parse error: unknown function with name "rate_of"`,
		"No StoreAPIs available",
		"the query exceeded the maximum number of series (limit: 1000) (err-mimir-max-series-per-query)",
		"dial tcp 10.0.12.7:10901: connect: connection refused",
	} {
		got := errorOf(t, `", params: {token: opensesame}`, "sum(rate_of(x[1m]))",
			func(w http.ResponseWriter, _ *http.Request) { refuse(w, text) })
		if !strings.Contains(got, text) {
			t.Errorf("got %s", got)
		}
	}
}

func TestASourceWithNoCredentialsIsQuotedInFull(t *testing.T) {
	const text = `found duplicate series for the match group {pod="cart-7d9f8b6c5-x2k4p"}`
	got := errorOf(t, `/select/1/prometheus"`, "a * b", func(w http.ResponseWriter, _ *http.Request) { refuse(w, text) })
	if !strings.Contains(got, text) {
		t.Errorf("got %s", got)
	}
}
