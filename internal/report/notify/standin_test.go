package notify

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf8"
)

const (
	token  = "t0ken-in-the-url"
	secret = "SECs3cret"
)

// standIn answers as a service's documentation says that it does. It shares no code with what it checks.
type standIn struct {
	kind string

	mu       sync.Mutex
	requests []time.Time
	ids      []string
	texts    []string // of the messages that it took
	bodies   [][]byte
	blocked  time.Time                                     // until
	fault    func(http.ResponseWriter, *http.Request) bool // answers in its place, if it returns true
}

func (s *standIn) with(look func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	look()
}

func (s *standIn) taken() (texts []string) {
	s.with(func() { texts = s.texts })
	return texts
}

func (s *standIn) RoundTrip(r *http.Request) (*http.Response, error) {
	reply := httptest.NewRecorder()
	s.ServeHTTP(reply, r)
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	return reply.Result(), nil
}

func (s *standIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var fault func(http.ResponseWriter, *http.Request) bool
	s.with(func() {
		s.requests, s.ids, fault = append(s.requests, time.Now()), append(s.ids, r.Header.Get("webhook-id")), s.fault
	})
	if fault != nil && fault(w, r) {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	body, _ := io.ReadAll(r.Body)
	if r.Method != http.MethodPost || !strings.HasPrefix(r.Header.Get("Content-Type"), "application/json") || !utf8.Valid(body) {
		http.Error(w, "bad request", http.StatusBadRequest)
		return
	}
	answer := map[string]func(http.ResponseWriter, *http.Request, []byte) string{
		"dingtalk": s.dingTalk, "feishu": s.feishu, "wecom": s.weCom, "slack": s.slack, "webhook": s.webhook,
	}[s.kind]
	if text := answer(w, r, body); text != "" {
		s.texts, s.bodies = append(s.texts, text), append(s.bodies, body)
	}
}

// over reports whether more than limit requests came in the last period.
func (s *standIn) over(limit int, period time.Duration) bool {
	return len(s.requests) > limit && time.Since(s.requests[len(s.requests)-limit-1]) < period
}

func verifies(signature string, key []byte, parts ...string) bool {
	given, err := base64.StdEncoding.DecodeString(signature)
	h := hmac.New(sha256.New, key)
	for _, part := range parts {
		_, _ = io.WriteString(h, part)
	}
	return err == nil && hmac.Equal(given, h.Sum(nil))
}

func within(tolerance time.Duration, timestamp string, unit time.Duration) bool {
	n, err := strconv.ParseInt(timestamp, 10, 64)
	return err == nil && time.Since(time.Unix(0, n*int64(unit))).Abs() <= tolerance
}

type textMessage struct {
	MsgType string `json:"msgtype"`
	Text    struct {
		Content string `json:"content"`
	} `json:"text"`
}

func (s *standIn) dingTalk(w http.ResponseWriter, r *http.Request, body []byte) string {
	var m textMessage
	q, code, why := r.URL.Query(), 0, "ok"
	if s.over(20, time.Minute) {
		s.blocked = time.Now().Add(10 * time.Minute)
	}
	switch {
	case q.Get("access_token") != token:
		code, why = 400101, "no such token as "+q.Get("access_token")
	case !within(time.Hour, q.Get("timestamp"), time.Millisecond):
		code, why = 310000, "invalid timestamp"
	case !verifies(q.Get("sign"), []byte(secret), q.Get("timestamp"), "\n", secret):
		code, why = 310000, "sign not match"
	case time.Now().Before(s.blocked):
		code, why = 410100, "too fast"
	case json.Unmarshal(body, &m) != nil || m.MsgType != "text" || m.Text.Content == "":
		code, why = 400105, "unsupported type"
	case len(body) > 20000:
		code, why, m = 460101, "too long", textMessage{}
	}
	fmt.Fprintf(w, `{"errcode":%d,"errmsg":%q}`, code, why)
	return m.Text.Content
}

func (s *standIn) feishu(w http.ResponseWriter, r *http.Request, body []byte) string {
	var m struct {
		Timestamp string `json:"timestamp"`
		Sign      string `json:"sign"`
		MsgType   string `json:"msg_type"`
		Content   struct {
			Text string `json:"text"`
		} `json:"content"`
	}
	switch {
	case !strings.HasSuffix(r.URL.Path, token) || len(body) > 20000 || json.Unmarshal(body, &m) != nil || m.MsgType != "text":
		fmt.Fprint(w, `{"code":9499,"msg":"Bad Request","data":{}}`)
	case !within(time.Hour, m.Timestamp, time.Second) || !verifies(m.Sign, []byte(m.Timestamp+"\n"+secret)):
		fmt.Fprint(w, `{"code":19021,"msg":"sign match fail"}`)
	case s.over(100, time.Minute) || s.over(5, time.Second):
		fmt.Fprint(w, `{"code":11232,"msg":"frequency limited"}`)
	default:
		fmt.Fprint(w, `{"StatusCode":0,"StatusMessage":"success","code":0,"data":{},"msg":"success"}`)
		return m.Content.Text
	}
	return ""
}

func (s *standIn) weCom(w http.ResponseWriter, r *http.Request, body []byte) string {
	var m textMessage
	switch {
	case r.URL.Query().Get("key") != token:
		fmt.Fprintf(w, `{"errcode":93000,"errmsg":"invalid webhook url %s"}`, r.URL)
	case s.over(20, time.Minute):
		fmt.Fprint(w, `{"errcode":45009,"errmsg":"api freq out of limit"}`)
	case json.Unmarshal(body, &m) != nil || m.MsgType != "text" || len(m.Text.Content) > 2048:
		fmt.Fprint(w, `{"errcode":40058,"errmsg":"invalid content"}`)
	default:
		fmt.Fprint(w, `{"errcode":0,"errmsg":"ok"}`)
		return m.Text.Content
	}
	return ""
}

func (s *standIn) slack(w http.ResponseWriter, r *http.Request, body []byte) string {
	var m struct {
		Text string `json:"text"`
	}
	switch {
	case !strings.HasSuffix(r.URL.Path, token):
		w.WriteHeader(http.StatusNotFound)
		fmt.Fprint(w, "no_service")
	case s.over(1, time.Second):
		w.Header().Set("Retry-After", "30")
		w.WriteHeader(http.StatusTooManyRequests)
		fmt.Fprint(w, "rate_limited")
	case json.Unmarshal(body, &m) != nil || m.Text == "":
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprint(w, "no_text")
	default:
		fmt.Fprint(w, "ok")
		return m.Text
	}
	return ""
}

func (s *standIn) webhook(w http.ResponseWriter, r *http.Request, body []byte) string {
	var m struct {
		Text string `json:"text"`
	}
	id, timestamp := r.Header.Get("webhook-id"), r.Header.Get("webhook-timestamp")
	signature, versioned := strings.CutPrefix(r.Header.Get("webhook-signature"), "v1,")
	switch {
	case !strings.HasSuffix(r.URL.Path, token):
		http.Error(w, "Cannot POST "+r.URL.Path, http.StatusNotFound)
	case !versioned || id == "" || !within(5*time.Minute, timestamp, time.Second) || !verifies(signature, []byte(secret), id, ".", timestamp, ".", string(body)):
		w.WriteHeader(http.StatusUnauthorized)
	case json.Unmarshal(body, &m) != nil:
		w.WriteHeader(http.StatusBadRequest)
	default:
		w.WriteHeader(http.StatusNoContent)
		return m.Text
	}
	return ""
}

// path returns where a service's own URLs have the token.
func (s *standIn) path() string {
	return map[string]string{
		"dingtalk": "/robot/send?access_token=", "feishu": "/open-apis/bot/v2/hook/", "wecom": "/cgi-bin/webhook/send?key=",
		"slack": "/services/T0/B0/", "webhook": "/hooks/",
	}[s.kind] + token
}
