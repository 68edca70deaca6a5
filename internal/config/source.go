package config

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	promconfig "github.com/prometheus/common/config"
	"go.yaml.in/yaml/v3"

	"github.com/headroom/headroom/internal/decode"
	"github.com/headroom/headroom/internal/source"
	"github.com/headroom/headroom/internal/strict"
)

func (c *Config) readSource(name string, m *strict.Map, dir string) {
	c.addSource(name, m.Get("url").Need("the query API's base URL"), m, dir)
}

func (c *Config) addSource(name string, address strict.Node, m *strict.Map, dir string) {
	client := &source.Client{Name: name, Timeout: 10 * time.Second, Concurrency: 128, Params: url.Values{}}
	text, ok := address.Text()
	u, err := url.Parse(text)
	if ok && (err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https") {
		address.Fail("is not a URL; write one like http://prometheus.monitoring:9090") // not quoted: it may hold a password
	}
	client.URL = u

	flavor, _ := m.Get("flavor").OneOf("prometheus", "victoriametrics")
	client.VictoriaMetrics = flavor == "victoriametrics"
	if timeout, ok := m.Get("timeout").PositiveDuration(); ok {
		client.Timeout = timeout
	}
	if n, ok := m.Get("concurrency").Int(1, 4096); ok {
		client.Concurrency = n
	}
	for key, value := range m.Get("params").Strings() {
		client.Params.Set(key, value)
	}
	if client.HTTP, err = httpClient(m.Get("http").YAML(), name, dir); err != nil {
		m.Get("http").Fail("%v", quoted.ReplaceAllString(strings.Join(strings.Fields(err.Error()), " "), "a value"))
	}

	c.Sources[name] = client
	c.Platform.Sources = append(c.Platform.Sources, decode.Source{
		Name: name, URL: text, Namespaces: decode.Patterns(m.Get("namespaces")), CatalogOnly: m.Get("catalogOnly").Bool(),
	})
}

// quoted matches the part of a YAML error that repeats the value, which here may be a credential.
var quoted = regexp.MustCompile("`[^`]*`")

func httpClient(node *yaml.Node, name, dir string) (*http.Client, error) {
	settings := map[string]any{}
	if node != nil {
		if err := strict.Decode(node, &settings); err != nil {
			return nil, err
		}
	}
	text, err := yaml.Marshal(settings)
	if err != nil {
		return nil, err
	}
	cfg, err := promconfig.LoadHTTPConfig(string(text))
	if err != nil {
		return nil, err
	}
	cfg.SetDirectory(dir)
	return promconfig.NewClientFromConfig(*cfg, name, promconfig.WithUserAgent("headroom"))
}
