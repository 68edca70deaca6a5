package kube

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"path"
	"strconv"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
)

// apiServer keeps objects by name, and refuses a stale write as the real one does.
type apiServer struct {
	mu      sync.Mutex
	objects map[string]*unstructured.Unstructured
	version int
}

// link is one client's way to an apiServer.
type link struct {
	server *apiServer

	mu     sync.Mutex
	faults map[string]int // the status that each HTTP method gets in place of an answer
}

// silence is a fault in which no answer comes.
const silence = -1

func (s *apiServer) link() (*link, *rest.Config) {
	l := &link{server: s}
	return l, &rest.Config{Host: "http://127.0.0.1", Transport: l, ContentConfig: rest.ContentConfig{ContentType: runtime.ContentTypeJSON}}
}

// fail gives some methods a status, or all if none is named. A status of 0 ends the fault.
func (l *link) fail(status int, methods ...string) {
	if methods == nil {
		methods = []string{http.MethodGet, http.MethodPost, http.MethodPut}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.faults = map[string]int{}
	for _, method := range methods {
		l.faults[method] = status
	}
}

func (l *link) RoundTrip(r *http.Request) (*http.Response, error) {
	l.mu.Lock()
	status := l.faults[r.Method]
	l.mu.Unlock()
	if status == silence {
		<-r.Context().Done()
		return nil, r.Context().Err()
	}
	var object *unstructured.Unstructured
	if status == 0 {
		object, status = l.server.serve(r)
	}
	w := httptest.NewRecorder()
	w.Header().Set("Content-Type", runtime.ContentTypeJSON)
	w.WriteHeader(status)
	var body any = object
	if object == nil {
		body = metav1.Status{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}, Status: metav1.StatusFailure, Code: int32(status), Message: http.StatusText(status)}
	}
	err := json.NewEncoder(w).Encode(body)
	return w.Result(), err
}

func (s *apiServer) serve(r *http.Request) (*unstructured.Unstructured, int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	name, sent := path.Base(r.URL.Path), new(unstructured.Unstructured)
	if r.Method != http.MethodGet {
		if err := json.NewDecoder(r.Body).Decode(sent); err != nil {
			return nil, http.StatusBadRequest
		}
		name = sent.GetName()
	}
	switch old := s.objects[name]; {
	case old == nil && r.Method != http.MethodPost:
		return nil, http.StatusNotFound
	case r.Method == http.MethodGet:
		return old, http.StatusOK
	case old != nil && old.GetResourceVersion() != sent.GetResourceVersion():
		return nil, http.StatusConflict
	}
	s.put(sent)
	return sent, http.StatusOK
}

func (s *apiServer) put(object *unstructured.Unstructured) {
	if s.objects == nil {
		s.objects = map[string]*unstructured.Unstructured{}
	}
	s.version++
	object.SetResourceVersion(strconv.Itoa(s.version))
	s.objects[object.GetName()] = object
}
