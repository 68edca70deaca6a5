package config

import (
	"reflect"
	"regexp"
	"strings"

	promconfig "github.com/prometheus/common/config"
	"go.yaml.in/yaml/v3"

	"github.com/headroom/headroom/internal/config/yamlcheck"
)

// httpSettings reads Prometheus's own http_config. No message repeats a value, which may be a credential.
func httpSettings(n yamlcheck.Node, dir string) promconfig.HTTPClientConfig {
	settings, err := loadHTTP(n.YAML())
	if err == nil {
		settings.SetDirectory(dir)
		return *settings
	}
	if fits(n, reflect.TypeFor[promconfig.HTTPClientConfig]()) { // so it is about keys that do not go together
		n.Fail("text", quoted.ReplaceAllString(strings.Join(strings.Fields(err.Error()), " "), "a value"))
	}
	return promconfig.HTTPClientConfig{}
}

var quoted = regexp.MustCompile("`[^`]*`")

func loadHTTP(node *yaml.Node) (*promconfig.HTTPClientConfig, error) {
	settings := map[string]any{}
	if node != nil {
		if err := yamlcheck.Decode(node, &settings); err != nil {
			return nil, err
		}
	}
	text, err := yaml.Marshal(settings)
	if err != nil {
		return nil, err
	}
	return promconfig.LoadHTTPConfig(string(text))
}

// fits reports the keys and values that one of the library's types does not take, in headroom's own words.
func fits(n yamlcheck.Node, t reflect.Type) bool {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch sound := n.Watch(); {
	case !n.Present() || n.YAML().Tag == "!!null":
		return true
	case t.Kind() == reflect.Struct && t != reflect.TypeFor[promconfig.URL]():
		m := n.Map()
		fitFields(m, t)
		m.Done()
		return sound()
	case yamlcheck.Decode(n.YAML(), reflect.New(t).Interface()) != nil:
		n.Fail("platform.badHTTPValue")
		return false
	}
	return true
}

func fitFields(m *yamlcheck.Map, t reflect.Type) {
	for field := range t.Fields() {
		switch key, options, _ := strings.Cut(field.Tag.Get("yaml"), ","); {
		case options == "inline" && field.Type.Kind() == reflect.Map:
			for _, own := range m.Keys() {
				fits(m.Get(own), field.Type.Elem())
			}
		case options == "inline":
			fitFields(m, field.Type)
		case key != "" && key != "-":
			fits(m.Get(key), field.Type)
		}
	}
}
