package message

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/headroom/headroom/internal/text/format"
)

func TestLanguageIsTheFirstThatTheBrowserAsksFor(t *testing.T) {
	for header, want := range map[string]string{
		"": "en", "nonsense;;q=": "en", "fr": "en", "en-GB,zh;q=0.9": "en",
		"zh-CN,zh;q=0.9,en;q=0.8": "zh", "zh-TW": "zh", "fr,en;q=0.2,zh;q=0.5": "zh",
	} {
		if got := Accepted(header).Tag; got != want {
			t.Errorf("%q gives %s, want %s", header, got, want)
		}
	}
}

func TestAMessageInEachLanguage(t *testing.T) {
	unreachable := Of(NewError("source.unreachable", Subject, "shared", Private("dial tcp 10.0.0.7:80")))
	for _, c := range []struct {
		message                  Message
		english, public, chinese string
	}{
		{New("pods.unschedulable", 1, format.Replicas(1)), "1 of the 1 replica cannot be scheduled; add nodes, or lower the pods' requests", "", "1 个副本中有 1 个无法调度；请增加节点，或调低 Pod 的 requests"},
		{New("page.toleranceNote", format.Replicas(1200)), "The HPA's tolerance or behavior keeps it at 1,200 replicas.", "",
			"受 HPA 的容差或 behavior 限制，实际运行 1,200 个副本。"},
		{New("source.timeout", Subject, "vm", 90*time.Second), "timed out: source vm gave no answer in 1m30s", "", "超时：数据源 vm 在 1m30s 内没有响应"},
		{ // a name is never translated, even if it is one of the page's words
			unreachable.About("qps"), "qps could not reach source shared: dial tcp 10.0.0.7:80",
			"qps could not reach source shared: (see headroom's log)", "qps 无法连接数据源 shared：dial tcp 10.0.0.7:80",
		},
		{Text("100%v at ${name} http://a:b@c/d").At("x"), "x: 100%v at ${name} http://a:b@c/d", "x: 100%v at ${name} [URL]", "x: 100%v at ${name} http://a:b@c/d"},
		{Of(fmt.Errorf("wrapped: %w", NewError("yaml.negative"))), "wrapped: must not be negative", "", "wrapped: must not be negative"},
		{Message{}, "", "", ""},
	} {
		if c.public == "" {
			c.public = c.english
		}
		for l, want := range map[*Language]string{English: c.english, English.Public(): c.public, Find("zh"): c.chinese} {
			if got := l.Say(c.message); got != want {
				t.Errorf("%s:\n got %s\nwant %s", l.Tag, got, want)
			}
		}
	}
}

func TestAnErrorWrapsItsArguments(t *testing.T) {
	cause := errors.New("cause")
	if err := NewError("at", "place", cause); !errors.Is(err, cause) || err.Error() != "place: cause" {
		t.Errorf("got %v", err)
	}
}
