package cloud_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
)

// entra is Microsoft's identity platform, for the client credentials flow and for a managed identity's local endpoint.
func entra(host, resource string, issued *int) http.Handler {
	world, base := http.NewServeMux(), "https://"+host+"/tenant"
	issue := func(w http.ResponseWriter, ok bool) {
		if !ok {
			http.Error(w, `{"error":"invalid_client"}`, http.StatusUnauthorized)
			return
		}
		*issued++
		fmt.Fprint(w, `{"token_type":"Bearer","expires_in":86400,"access_token":"azure-token"}`)
	}
	world.Handle("metrics.example/", requireBearer("azure-token"))
	world.HandleFunc("/common/discovery/instance", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"tenant_discovery_endpoint":"%s/v2.0/.well-known/openid-configuration",
			"metadata":[{"preferred_network":%[2]q,"preferred_cache":%[2]q,"aliases":[%[2]q]}]}`, base, host)
	})
	world.HandleFunc(host+"/tenant/v2.0/.well-known/openid-configuration", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"issuer":"%[1]s/v2.0","authorization_endpoint":"%[1]s/oauth2/v2.0/authorize","token_endpoint":"%[1]s/oauth2/v2.0/token"}`, base)
	})
	world.HandleFunc("POST "+host+"/tenant/oauth2/v2.0/token", func(w http.ResponseWriter, r *http.Request) {
		federated := r.FormValue("client_assertion") == "the-pod" && r.FormValue("client_assertion_type") == "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"
		issue(w, r.FormValue("grant_type") == "client_credentials" && r.FormValue("client_id") == "app" &&
			strings.Contains(r.FormValue("scope"), resource+"/.default") && (federated || r.FormValue("client_secret") == "hunter2"))
	})
	world.HandleFunc("GET identity.example/token", func(w http.ResponseWriter, r *http.Request) {
		issue(w, r.Header.Get("X-Identity-Header") == "local" && r.FormValue("client_id") == "app" && r.FormValue("resource") == resource)
	})
	return world
}

func TestAzureAD(t *testing.T) {
	token := tempFile(t, "the-pod")
	for name, value := range map[string]string{ // as AKS sets them for a workload identity, and App Service for a managed one
		"AZURE_CLIENT_ID": "app", "AZURE_TENANT_ID": "tenant", "AZURE_FEDERATED_TOKEN_FILE": token, "AZURE_AUTHORITY_HOST": "",
		"AZURE_TOKEN_CREDENTIALS": "WorkloadIdentityCredential", "IDENTITY_ENDPOINT": "http://identity.example/token", "IDENTITY_HEADER": "local",
	} {
		t.Setenv(name, value)
	}
	const secret = "oauth: {client_id: app, tenant_id: tenant, client_secret: hunter2}"
	for _, keys := range []string{secret, "workload_identity: {}", "sdk: {}", "managed_identity: {client_id: app}", "cloud: AzureChina, " + secret} {
		issued := 0
		world := entra("login.microsoftonline.com", "https://prometheus.monitor.azure.com", &issued)
		if strings.Contains(keys, "China") {
			world = entra("login.chinacloudapi.cn", "https://prometheus.monitor.azure.cn", &issued)
		}
		if got := ask(t, client(t, "azuread: {"+keys+"}", world)); got != accepted || issued > 1 {
			t.Errorf("%s: got %s, with %d tokens", keys, got, issued)
		}
	}
	world := entra("login.microsoftonline.com", "https://prometheus.monitor.azure.com", new(int))
	if got := ask(t, client(t, "azuread: {"+strings.Replace(secret, "hunter2", "hunter3", 1)+"}", world)); !strings.Contains(got, "signing in failed") || strings.Contains(got, "hunter") {
		t.Errorf("with a wrong secret: got %s", got)
	}
}
