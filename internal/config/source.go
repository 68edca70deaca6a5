package config

import (
	"net/url"
	"regexp"
	"strings"
	"time"

	promconfig "github.com/prometheus/common/config"
	"go.yaml.in/yaml/v3"

	"github.com/headroom/headroom/internal/config/decode"
	"github.com/headroom/headroom/internal/config/yamlcheck"
)

// Source is how to reach a metrics server.
type Source struct {
	Name        string
	Flavor      string // prometheus or victoriametrics
	URL         *url.URL
	Params      url.Values // sent with every query
	Timeout     time.Duration
	Concurrency int // queries in flight at once
	HTTP        promconfig.HTTPClientConfig
	HTTPPlace   string // its path in the config, for a fault that shows only when a client is built
}

func (c *Config) readSource(name string, m *yamlcheck.Map, dir string) {
	c.addSource(name, m.Get("url").Need("give.url"), m, dir)
}

func (c *Config) addSource(name string, address yamlcheck.Node, m *yamlcheck.Map, dir string) {
	s := Source{Name: name, Flavor: "prometheus", HTTPPlace: m.Get("http").Path(), Timeout: 10 * time.Second, Concurrency: 128, Params: url.Values{}}
	text, ok := address.Text()
	u, err := url.Parse(text)
	if ok && (err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https") {
		address.Fail("platform.notAURL") // not quoted: it may contain a password
	}
	s.URL = u

	if flavor, ok := m.Get("flavor").OneOf("prometheus", "victoriametrics"); ok {
		s.Flavor = flavor
	}
	if timeout, ok := m.Get("timeout").PositiveDuration(); ok {
		s.Timeout = timeout
	}
	if n, ok := m.Get("concurrency").Int(1, 4096); ok {
		s.Concurrency = n
	}
	for key, value := range m.Get("params").Strings() {
		s.Params.Set(key, value)
	}
	if s.HTTP, err = httpSettings(m.Get("http").YAML(), dir); err != nil {
		m.Get("http").Fail("text", quoted.ReplaceAllString(strings.Join(strings.Fields(err.Error()), " "), "a value"))
	}

	c.Sources = append(c.Sources, s)
	c.Platform.Sources = append(c.Platform.Sources, decode.Source{
		Name: name, URL: text, Namespaces: decode.Patterns(m.Get("namespaces")), CatalogOnly: m.Get("catalogOnly").Bool(),
	})
}

// quoted matches the part of a YAML error that repeats the value, which here may be a credential.
var quoted = regexp.MustCompile("`[^`]*`")

func httpSettings(node *yaml.Node, dir string) (none promconfig.HTTPClientConfig, _ error) {
	settings := map[string]any{}
	if node != nil {
		if err := yamlcheck.Decode(node, &settings); err != nil {
			return none, err
		}
	}
	text, err := yaml.Marshal(settings)
	if err != nil {
		return none, err
	}
	cfg, err := promconfig.LoadHTTPConfig(string(text))
	if err != nil {
		return none, err
	}
	cfg.SetDirectory(dir)
	return *cfg, nil
}
