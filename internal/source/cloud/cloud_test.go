package cloud_test

// Each vendor is a local stand-in, which checks what its documentation says that the real service checks.

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/headroom/headroom/internal/config"
	"github.com/headroom/headroom/internal/source/cloud"
)

// standIn serves every host's requests, so that none leaves the process.
type standIn struct{ http.Handler }

func (s standIn) RoundTrip(r *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	r.Host = r.URL.Host
	s.ServeHTTP(recorder, r)
	resp := recorder.Result()
	resp.Request = r
	return resp, nil
}

func client(t *testing.T, keys string, world http.Handler) *http.Client {
	t.Helper()
	c, err := config.Parse("sources: [{name: p, url: 'https://metrics.example/workspaces/ws-1', " + keys + "}]")
	if err != nil {
		t.Fatal(err)
	}
	return &http.Client{Transport: cloud.Wrap(standIn{world}, c.Sources[0], &http.Client{Transport: standIn{world}})}
}

// ask sends a GET and a POST, and returns what came of them.
func ask(t *testing.T, c *http.Client) (statuses string) {
	const address = "https://metrics.example/workspaces/ws-1/api/v1/query?timeout=10&query=sum%28a%7Bb%3D~%22c+d%2A%22%7D%29"
	for method, body := range map[string]io.Reader{http.MethodGet: nil, http.MethodPost: strings.NewReader("query=up")} {
		req, _ := http.NewRequestWithContext(t.Context(), method, address, body)
		resp, err := c.Do(req)
		if err != nil {
			return err.Error()
		}
		resp.Body.Close()
		statuses += fmt.Sprint(resp.StatusCode, " ")
	}
	return statuses
}

const accepted = "200 200 "

func requireBearer(token string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+token {
			w.WriteHeader(http.StatusUnauthorized)
		}
	}
}

func tempFile(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestCredentialsDoNotFollowARedirectToAnotherServer(t *testing.T) {
	isolateAWS(t)
	world := http.NewServeMux()
	world.Handle("metrics.example/", http.RedirectHandler("https://elsewhere.example/", http.StatusTemporaryRedirect))
	world.HandleFunc("elsewhere.example/", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			w.WriteHeader(http.StatusConflict)
		}
	})
	if got := ask(t, client(t, "sigv4: {region: eu-west-1, access_key: AKID, secret_key: secret}", world)); got != accepted {
		t.Errorf("got %s", got)
	}
}
