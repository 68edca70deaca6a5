package config

import (
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"github.com/spf13/viper"
	"go.yaml.in/yaml/v3"

	"github.com/headroom/headroom/internal/strict"
)

// setting is a scalar that may come from a flag, a variable or the file, in that order.
type setting struct {
	key, flag, fallback, usage string
	serveOnly                  bool
}

var settings = []setting{
	{key: "prometheus", flag: "prometheus", usage: "`URL` of the one source, when the config names none"},
	{key: "timezone", flag: "timezone", usage: "IANA `zone` of windows that name none (default UTC)"},
	{key: "hpaSyncPeriod", flag: "hpa-sync-period", fallback: "15s", usage: "the controller manager's HPA sync `period`"},
	{key: "hpaTolerance", flag: "hpa-tolerance", usage: "the controller manager's HPA tolerance, as a `share` (default 0.1)"},
	{key: "cluster", flag: "cluster", serveOnly: true, usage: "this cluster's `name`, for people to read"},
	{key: "grpcAddress", flag: "grpc-address", fallback: ":9090", serveOnly: true, usage: "`address` for KEDA and the headroom.v1 API"},
	{key: "httpAddress", flag: "http-address", fallback: ":8080", serveOnly: true, usage: "`address` for the page, metrics, probes and the permitted rate"},
	{key: "kubeconfig", flag: "kubeconfig", serveOnly: true, usage: "`file` of the cluster to watch, when not running in it"},
	{key: "stateNamespace", flag: "state-namespace", serveOnly: true, usage: "`namespace` of the Lease and the saved state (default: headroom's own, in a cluster)"},
	{key: "stateName", flag: "state-name", fallback: "headroom", serveOnly: true, usage: "`name` of the Lease, and the prefix of the state's ConfigMaps"},
	{key: "advertiseAddress", flag: "advertise-address", serveOnly: true, usage: "`HOST:PORT` at which other replicas reach this one's gRPC port (default: the pod's IP)"},
	{key: "interval", flag: "interval", fallback: "15s", serveOnly: true, usage: "`period` at which each query is refreshed"},
	{key: "grpcTLSCert", flag: "grpc-tls-cert", serveOnly: true, usage: "certificate `file` that turns on TLS for gRPC"},
	{key: "grpcTLSKey", flag: "grpc-tls-key", serveOnly: true, usage: "key `file` of that certificate"},
	{key: "grpcClientCA", flag: "grpc-client-ca", serveOnly: true, usage: "CA `file` that gRPC clients' certificates must come from"},
	{key: "webConfig", flag: "web-config", serveOnly: true, usage: "Prometheus web config `file`, for TLS and passwords on HTTP"},
	{key: "logLevel", flag: "log-level", fallback: "info", serveOnly: true, usage: "`level`: debug, info, warn or error"},
}

// Loader knows the flags and variables, and where the file is. viper sees only the scalars: it folds
// the case of keys and splits them on dots, which labels, headers and profiles would not survive.
type Loader struct{ viper *viper.Viper }

// NewLoader adds the config's flags to a command's. Those that only a server uses are added if serving.
func NewLoader(flags *pflag.FlagSet, serving bool) *Loader {
	v := viper.New()
	v.SetEnvPrefix("headroom")
	v.SetEnvKeyReplacer(strings.NewReplacer("-", "_"))
	v.AutomaticEnv()
	for _, s := range append(slices.Clip(settings), setting{flag: "config", usage: "the platform's config `file`"}) {
		if serving || !s.serveOnly {
			flags.String(s.flag, s.fallback, s.usage)
			_ = v.BindPFlag(s.flag, flags.Lookup(s.flag)) // fails only for a nil flag
		}
	}
	return &Loader{v}
}

// Parse reads a config that has no file, flags or variables behind it.
func Parse(text string) (*Config, error) {
	l := &Loader{viper.New()}
	l.viper.Set("config", "config")
	return l.Parse(text)
}

// Path returns the config file's path, or nothing.
func (l *Loader) Path() string { return l.viper.GetString("config") }

// settings returns the value in force for each key, placed where its faults should be reported.
func (l *Loader) settings(file *strict.Map, problems *strict.Problems) func(key string) strict.Node {
	values := map[string]strict.Node{}
	for _, s := range settings {
		text := s.fallback
		if inFile := file.Get(s.key); l.viper.IsSet(s.flag) {
			text = l.viper.GetString(s.flag)
		} else if inFile.Present() {
			values[s.key] = inFile
			continue
		}
		var scalar *yaml.Node
		if text != "" {
			scalar = &yaml.Node{Kind: yaml.ScalarNode, Value: text}
		}
		values[s.key] = problems.Root(scalar, "--"+s.flag)
	}
	return func(key string) strict.Node { return values[key] }
}
