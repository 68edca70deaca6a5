// Package config reads the platform's config: its file, its flags and its HEADROOM_ variables.
package config

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/headroom/headroom/internal/decode"
	"github.com/headroom/headroom/internal/notify"
	"github.com/headroom/headroom/internal/source"
	"github.com/headroom/headroom/internal/strict"
	"github.com/headroom/headroom/pkg/hpa"
)

const (
	maxFileBytes  = 4 << 20
	maxFileValues = 500_000
)

// Config is the platform's config. Nothing changes it once it is loaded.
type Config struct {
	Cluster  string
	Platform decode.Platform
	Sources  source.Clients
	Notify   []*notify.Receiver
	Server   Server
}

// Server holds the settings that take effect only at a start.
type Server struct {
	GRPCAddress, HTTPAddress  string
	Kubeconfig                string
	StateNamespace, StateName string
	AdvertiseAddress          string
	Interval, HPASyncPeriod   time.Duration
	HPATolerance              float64
	TLSCert, TLSKey, ClientCA string
	WebConfig                 string
	LogLevel                  slog.Level
}

// Load reads the file that the flags name, if any, and lays flags and variables over it.
func (l *Loader) Load() (*Config, error) {
	text, err := l.ReadFile()
	if err != nil {
		return nil, err
	}
	return l.Parse(text)
}

// ReadFile returns the text of the config file, or nothing if there is none.
func (l *Loader) ReadFile() (string, error) {
	if l.Path() == "" {
		return "", nil
	}
	f, err := os.Open(l.Path())
	if err != nil {
		return "", err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxFileBytes+1))
	if len(data) > maxFileBytes {
		return "", fmt.Errorf("%s: larger than the limit of %d MiB; use patterns in place of long lists", l.Path(), maxFileBytes>>20)
	}
	return string(data), err
}

// Parse is Load for a text already read. Its error has a line for each fault.
func (l *Loader) Parse(text string) (*Config, error) {
	doc, err := strict.Parse(text, maxFileValues)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", l.Path(), err)
	}
	var inFile, inFlags strict.Problems
	file := inFile.Root(doc, "").Map()
	setting := l.settings(file, &inFlags)

	c := &Config{Sources: source.Clients{}}
	c.Cluster, _ = setting("cluster").Text()
	c.Platform.Location = decode.Location(setting("timezone"), time.UTC)
	c.Server.read(setting)

	dir := filepath.Dir(l.Path())
	file.Get("sources").Named(decode.MaxEntries, func(name string, m *strict.Map) { c.readSource(name, m, dir) })
	if url := setting("prometheus"); url.Present() {
		if len(c.Sources) > 0 {
			url.Fail("cannot stand beside the config's sources; add it to them")
		}
		c.addSource("prometheus", url, strict.Node{}.Map(), dir)
	}
	c.Platform.Read(file, &inFile)
	c.Notify = notify.Read(file, c.Cluster, c.Platform.Location, dir)
	file.Done()

	var lines []string
	for _, p := range inFlags {
		lines = append(lines, p.String())
	}
	for _, p := range inFile {
		lines = append(lines, l.Path()+": "+p.String())
	}
	if len(lines) > 0 {
		return nil, errors.New(strings.Join(lines, "\n"))
	}
	return c, nil
}

func (s *Server) read(setting func(string) strict.Node) {
	text := func(key string) string { v, _ := setting(key).Text(); return v }
	s.GRPCAddress, s.HTTPAddress, s.Kubeconfig = text("grpcAddress"), text("httpAddress"), text("kubeconfig")
	s.TLSCert, s.TLSKey, s.ClientCA, s.WebConfig = text("grpcTLSCert"), text("grpcTLSKey"), text("grpcClientCA"), text("webConfig")
	s.Interval, _ = setting("interval").PositiveDuration()
	s.HPASyncPeriod, _ = setting("hpaSyncPeriod").PositiveDuration()
	s.HPATolerance = hpa.DefaultTolerance
	if tolerance, ok := setting("hpaTolerance").Share(); ok {
		s.HPATolerance = tolerance
	}
	s.StateNamespace, s.StateName, s.AdvertiseAddress = text("stateNamespace"), text("stateName"), text("advertiseAddress")
	if len(validation.IsDNS1123Subdomain(s.StateName)) > 0 {
		setting("stateName").Reject("cannot name a Lease and ConfigMaps; use lower-case letters, digits and -")
	}
	if host, port, _ := net.SplitHostPort(s.AdvertiseAddress); s.AdvertiseAddress != "" && (host == "" || port == "") {
		setting("advertiseAddress").Reject("is not an address; write HOST:PORT, such as 10.0.0.7:9090")
	}
	if level, ok := setting("logLevel").OneOf("debug", "info", "warn", "error"); ok {
		_ = s.LogLevel.UnmarshalText([]byte(level)) // it takes all four
	}
	if s.TLSCert != "" || s.TLSKey != "" || s.ClientCA != "" {
		setting("grpcTLSCert").Need("the server's certificate, which TLS needs")
		setting("grpcTLSKey").Need("the key of the server's certificate")
	}
}

// Complete gives an HPA the settings that belong to the cluster's controller manager.
func (s *Server) Complete(spec *hpa.Spec) {
	spec.Sync, spec.Tolerance = s.HPASyncPeriod, &s.HPATolerance
}
