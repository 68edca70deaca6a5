package kube

import (
	"bytes"
	"net/http"
	"strings"
	"testing"
)

func newStore(t *testing.T, server *apiServer, name string) (*Store, *link) {
	link, config := server.link()
	store, err := NewStore(config, "ns", name)
	if err != nil {
		t.Fatal(err)
	}
	return store, link
}

func wantParts(t *testing.T, s *Store, want string) {
	t.Helper()
	parts, err := s.Load(t.Context())
	if got := string(bytes.Join(parts, []byte("|"))); err != nil || got != want {
		t.Errorf("loaded %q, %v; want %q", got, err, want)
	}
}

func wantSave(t *testing.T, s *Store, part int, data, problem string) {
	t.Helper()
	if err := s.Save(t.Context(), part, []byte(data)); (err == nil) != (problem == "") || err != nil && !strings.Contains(err.Error(), problem) {
		t.Errorf("saving %q gave %v, want %q", data, err, problem)
	}
}

func TestAStoreKeepsPartsForItsOwnRelease(t *testing.T) {
	server := new(apiServer)
	s, _ := newStore(t, server, "headroom")
	wantParts(t, s, "")
	for part, data := range []string{"a", "b", "c"} {
		wantSave(t, s, part, data, "")
	}
	wantSave(t, s, 1, "", "")
	wantParts(t, s, "a||c")

	other, _ := newStore(t, server, "second")
	wantParts(t, other, "")

	delete(server.objects, "headroom-state-0")
	wantSave(t, s, 0, "d", "Not Found")
	wantSave(t, s, 0, "d", "")
	wantParts(t, s, "d||c")
}

func TestAStoreRefusesOneWriteOverAnothers(t *testing.T) {
	server := new(apiServer)
	deposed, _ := newStore(t, server, "headroom")
	successor, _ := newStore(t, server, "headroom")
	wantSave(t, deposed, 0, "old", "")
	wantParts(t, successor, "old")
	wantSave(t, successor, 0, "new", "")
	wantSave(t, deposed, 0, "late", "Conflict")
	wantParts(t, successor, "new")

	wantSave(t, deposed, 1, "late", "")
	wantSave(t, successor, 1, "new", "Conflict")
	wantSave(t, successor, 1, "new", "")
	wantParts(t, successor, "new|new")
}

func TestAStoreLeavesAnothersConfigMapAlone(t *testing.T) {
	server := new(apiServer)
	maker, _ := newStore(t, server, "headroom")
	wantSave(t, maker, 0, "config", "")
	server.objects["headroom-state-0"].SetLabels(map[string]string{"app.kubernetes.io/managed-by": "Helm"})
	s, _ := newStore(t, server, "headroom")
	for range 2 {
		wantSave(t, s, 0, "state", "ConfigMap ns/headroom-state-0: it lacks the label")
	}
}

func TestAStoreNamesTheRightsThatItLacks(t *testing.T) {
	s, link := newStore(t, new(apiServer), "headroom")
	link.fail(http.StatusForbidden)
	const fix = "give headroom get, create and update on the ConfigMaps headroom-state-0 to headroom-state-31"
	wantSave(t, s, 0, "a", fix)
	if _, err := s.Load(t.Context()); err == nil || !strings.Contains(err.Error(), fix) {
		t.Errorf("loading gave %v", err)
	}
}
