package cloud

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"

	"github.com/headroom/headroom/internal/config"
)

const googleScope = "https://www.googleapis.com/auth/monitoring.read"

func googleIAM(ctx context.Context, g *config.GoogleIAM, client *http.Client) (signer, error) {
	credentials, err := googleCredentials(context.WithValue(context.WithoutCancel(ctx), oauth2.HTTPClient, client), g.CredentialsFile)
	if err != nil {
		return nil, err
	}
	return func(req *http.Request) error {
		token, err := credentials.TokenSource.Token() // which keeps it until it is about to expire
		if err == nil {
			token.SetAuthHeader(req)
		}
		return err
	}, nil
}

func googleCredentials(ctx context.Context, file string) (*google.Credentials, error) {
	if file == "" {
		return google.FindDefaultCredentials(ctx, googleScope)
	}
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	var key struct{ Type google.CredentialsType }
	if json.Unmarshal(text, &key) != nil {
		return nil, fmt.Errorf("%s is not JSON; use a key file as Google Cloud gives it", file)
	}
	return google.CredentialsFromJSONWithType(ctx, text, key.Type, googleScope)
}
