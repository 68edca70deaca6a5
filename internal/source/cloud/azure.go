package cloud

import (
	"cmp"
	"net/http"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	azcloud "github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"

	"github.com/headroom/headroom/internal/config"
)

// azureClouds has the scope of each one's query API, which is not the scope that Prometheus writes with.
var azureClouds = map[string]struct {
	azcloud.Configuration
	scope string
}{
	"":                {scope: "https://prometheus.monitor.azure.com/.default"},
	"AzurePublic":     {azcloud.AzurePublic, "https://prometheus.monitor.azure.com/.default"},
	"AzureChina":      {azcloud.AzureChina, "https://prometheus.monitor.azure.cn/.default"},
	"AzureGovernment": {azcloud.AzureGovernment, "https://prometheus.monitor.azure.us/.default"},
}

func azureAD(a *config.AzureAD, client *http.Client) (signer, error) {
	cloud := azureClouds[a.Cloud]
	credential, err := azureCredential(a, azcore.ClientOptions{Cloud: cloud.Configuration, Transport: client})
	if err != nil {
		return nil, err
	}
	scopes := policy.TokenRequestOptions{Scopes: []string{cmp.Or(a.Scope, cloud.scope)}}
	return func(req *http.Request) error {
		token, err := credential.GetToken(req.Context(), scopes) // which keeps it until it is about to expire
		req.Header.Set("Authorization", "Bearer "+token.Token)
		return err
	}, nil
}

func azureCredential(a *config.AzureAD, options azcore.ClientOptions) (azcore.TokenCredential, error) {
	switch a.Method {
	case "managed_identity":
		identity := &azidentity.ManagedIdentityCredentialOptions{ClientOptions: options}
		if a.ClientID != "" {
			identity.ID = azidentity.ClientID(a.ClientID)
		}
		return azidentity.NewManagedIdentityCredential(identity)
	case "workload_identity":
		return azidentity.NewWorkloadIdentityCredential(&azidentity.WorkloadIdentityCredentialOptions{
			ClientOptions: options, ClientID: a.ClientID, TenantID: a.TenantID, TokenFilePath: a.TokenFile,
		})
	case "oauth":
		return azidentity.NewClientSecretCredential(a.TenantID, a.ClientID, a.ClientSecret, &azidentity.ClientSecretCredentialOptions{ClientOptions: options})
	}
	return azidentity.NewDefaultAzureCredential(&azidentity.DefaultAzureCredentialOptions{ClientOptions: options, TenantID: a.TenantID})
}
