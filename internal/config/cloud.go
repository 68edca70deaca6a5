package config

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/headroom/headroom/internal/config/yamlcheck"
)

// Cloud is how to sign in to a managed Prometheus, with the keys of Prometheus's remote_write. At most one is set.
type Cloud struct {
	SigV4     *SigV4
	AzureAD   *AzureAD
	GoogleIAM *GoogleIAM
}

// SigV4 is for Amazon Managed Service for Prometheus. What is empty comes from the AWS SDK's default chain.
type SigV4 struct {
	Region, Service, Profile string
	AccessKey, SecretKey     string
	RoleARN, ExternalID      string
	FIPS                     bool
}

// AzureAD is for Azure Monitor's managed Prometheus.
type AzureAD struct {
	Cloud, Scope string
	Method       string // managed_identity, workload_identity, oauth or sdk

	ClientID, TenantID, ClientSecret, TokenFile string
}

// GoogleIAM is for Google Cloud Managed Service for Prometheus. With no file, it uses Application Default Credentials.
type GoogleIAM struct{ CredentialsFile string }

func (s *Source) readCloud(source *yamlcheck.Map, dir string) {
	var given []string
	if h := &s.HTTP; h.BasicAuth != nil || h.Authorization != nil || h.OAuth2 != nil || s.URL != nil && s.URL.User != nil {
		given = append(given, "http")
	}
	read := func(key string, keys func(cloudKeys)) {
		if n := source.Get(key); n.Present() {
			m := cloudKeys{openMap(n), dir}
			keys(m)
			m.Done()
			given = append(given, key)
		}
	}
	read("sigv4", func(m cloudKeys) { s.SigV4 = m.sigV4() })
	read("azuread", func(m cloudKeys) { s.AzureAD = m.azureAD() })
	read("google_iam", func(m cloudKeys) { s.GoogleIAM = &GoogleIAM{m.file("credentials_file")} })
	if len(given) > 1 {
		source.Fail("platform.severalSignIns", strings.Join(given, ", "))
	}
}

// openMap takes a key with nothing after it for an empty map, which asks for the defaults.
func openMap(n yamlcheck.Node) *yamlcheck.Map {
	if n.YAML().Tag == "!!null" {
		n = n.Absent()
	}
	return n.Map()
}

type cloudKeys struct {
	*yamlcheck.Map
	dir string
}

// text takes an empty value for none, as Prometheus does.
func (m cloudKeys) text(key string) (text string) {
	if n := m.Get(key); n.Present() && (n.YAML().Value != "" || n.IsMap() || n.IsList()) {
		text, _ = n.Text()
	}
	return text
}

func (m cloudKeys) need(key string) string {
	text, _ := m.Get(key).Need("give.credential").Text()
	return text
}

func (m cloudKeys) file(key string) string {
	path := m.text(key)
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(m.dir, path)
}

func (m cloudKeys) sigV4() *SigV4 {
	s := &SigV4{
		Region: m.text("region"), Service: cmp.Or(m.text("service_name"), "aps"), Profile: m.text("profile"),
		AccessKey: m.text("access_key"), SecretKey: m.text("secret_key"),
		RoleARN: m.text("role_arn"), ExternalID: m.text("external_id"), FIPS: m.Get("use_fips_sts_endpoint").Bool(),
	}
	if s.AccessKey != "" || s.SecretKey != "" {
		m.need("access_key")
		m.need("secret_key")
	}
	if s.ExternalID != "" {
		m.need("role_arn")
	}
	return s
}

var azureMethods = []string{"managed_identity", "workload_identity", "oauth", "sdk"}

func (m cloudKeys) azureAD() *AzureAD {
	a, given := &AzureAD{Scope: m.text("scope")}, 0
	a.Cloud, _ = m.Get("cloud").OneOf("AzurePublic", "AzureChina", "AzureGovernment")
	for _, method := range azureMethods {
		if !m.Get(method).Present() {
			continue
		}
		inner := cloudKeys{openMap(m.Get(method)), m.dir}
		switch a.Method, given = method, given+1; method {
		case "managed_identity":
			a.ClientID = inner.text("client_id")
		case "workload_identity":
			a.ClientID, a.TenantID, a.TokenFile = inner.text("client_id"), inner.text("tenant_id"), inner.file("token_file_path")
		case "oauth":
			a.ClientID, a.TenantID, a.ClientSecret = inner.need("client_id"), inner.need("tenant_id"), inner.need("client_secret")
		case "sdk":
			a.TenantID = inner.text("tenant_id")
		}
		inner.Done()
	}
	if given != 1 {
		m.Fail("platform.oneAzureMethod", strings.Join(azureMethods, ", "))
	}
	return a
}
