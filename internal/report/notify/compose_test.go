package notify

import (
	"fmt"
	"testing"
	"time"

	"github.com/headroom/headroom/internal/report/changes"
	"github.com/headroom/headroom/internal/text/format"
	"github.com/headroom/headroom/internal/text/message"
	"github.com/headroom/headroom/pkg/decide"
)

const platform = `
notifyDefaults:
  appIDLabel: example.com/app-id
  environment: production
  help: Ask in <#C1|sre>
notify:
  - {name: en, type: slack, urlFile: url}
  - {name: zh, type: wecom, urlFile: url, language: zh, help: 请联系 SRE, timezone: UTC}
`

func text(t *testing.T, r *Receiver, items ...changes.Item) string {
	t.Helper()
	l, err := r.compose(items)
	if err != nil {
		t.Fatal(err)
	}
	return l.Text
}

func TestAScalingInBothLanguages(t *testing.T) {
	receivers, _ := read(t, "", platform)
	item := scaling("shop", "checkout")
	item.Time, item.Detail = time.Date(2026, 11, 11, 11, 50, 0, 0, time.UTC), message.New("total.sizeWithHeadroom", 620, 500, format.Percent(0.3))
	item.Object.Metadata.Labels = map[string]string{"example.com/app-id": "10042"}
	item.Signal = &changes.Signal{Name: "qps", Kind: "total", Value: 620, Threshold: 350}
	if got := text(t, receivers[0], item); got != `[headroom] 10042 scaled up
App ID: 10042
Environment: production
Cluster: prod-sh
Object: shop/checkout
Replicas: 1 → 2
Metric: qps
Threshold: 350 per replica
Current value: 620 in all
Reason: signal/qps: 620 at 500 per replica, with 30% headroom
Time: 2026-11-11 19:50:00 CST
Ask in <#C1|sre>` {
		t.Errorf("got:\n%s", got)
	}

	item.Signal, item.Wanted, item.Bound = nil, 40, decide.Rule{Kind: decide.ByWindow, Name: "promo"}
	item.Window = &changes.Window{Name: "promo", Start: item.Time.Add(10 * time.Minute), End: item.Time.Add(190 * time.Minute)}
	if got := text(t, receivers[1], item); got != `【headroom】10042 已扩容
应用 ID：10042
环境：production
集群：prod-sh
对象：shop/checkout
副本数：1 → 2（目标 40）
时间窗口：promo
开始时间：2026-11-11 12:00:00 UTC
结束时间：2026-11-11 15:00:00 UTC
决定因素：window/promo
详情：负载 620，每副本承载 500，预留 30% 余量
时间：2026-11-11 11:50:00 UTC
请联系 SRE` {
		t.Errorf("got:\n%s", got)
	}
}

func TestTemplatesAreReplacedForAllOrForOne(t *testing.T) {
	receivers, problems := read(t, "", `
notifyDefaults:
  templates: {title: "{{.Name}} of {{or .Labels.team \"nobody\"}}"}
notify:
  - {name: a, type: feishu, urlFile: url, templates: {scaled: '<at user_id="all"></at> {{template "title" .}}: {{.To}}'}}
  - {name: b, type: feishu, urlFile: url, language: zh}`)
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	item := scaling("shop", "web")
	if got := text(t, receivers[0], item); got != `<at user_id="all"></at> web of nobody: 2` {
		t.Errorf("got %q", got)
	}
	wantAll(t, text(t, receivers[1], item), "【headroom】web of nobody\n", "副本数")
}

func TestATemplateThatFailsOnTheNightGivesWayToTheBuiltInOne(t *testing.T) {
	for _, template := range []string{`{{if eq .Name "web"}}{{.Window.Name}}{{end}}!`, `{{if ne .Name "web"}}!{{end}}`} {
		r := receiver(t, &standIn{kind: "slack"}, "", "templates: {scaled: '"+template+"'}")
		l, err := r.compose([]changes.Item{scaling("shop", "web")})
		if wantAll(t, l.Text, "1 → 2"); err == nil {
			t.Errorf("%s: no error", template)
		}
	}
}

func TestEveryFaultInTheConfigComesAtOnceWithNoCredential(t *testing.T) {
	_, problems := read(t, "", `
notifyDefaults: {appIDLabel: app id, languge: zh, templates: {scaled: "{{.Replicas}}", titel: x}}
notify:
  - {name: a, type: dingding, url: "https://127.0.0.1/hook/t0ken"}
  - {name: b, type: slack, urlFile: "https://127.0.0.1/hook/t0ken", secretFile: s3cret}
  - {name: b, type: feishu, urlFile: u, language: cn, kinds: [scale], namespaces: ["["], timezone: Beijing}
  - {name: c, type: wecom, urlFile: u, kinds: [], templates: {trouble: "{{.Window.Name}}", line: "{{if}}", digest: "{{.App}}"}}`)
	got := fmt.Sprint(problems)
	wantNoCredential(t, got)
	wantAll(t, got, "notifyDefaults.appIDLabel", "did you mean language", "notifyDefaults.templates.scaled", "field Replicas", "did you mean title",
		"notify[0].type", "notify[0].urlFile: is missing", "notify[0].url: unknown key", "notify[1].urlFile: is a URL", "slack takes no signature",
		"used twice", "notify[2].language", "did you mean scaled", "notify[2].namespaces[0]", "notify[2].timezone", "notify[3].kinds: is empty",
		"{{with .Window}}", "notify[3].templates.line", "notify[3].templates.digest")
}
