package cloud_test

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"
)

const (
	tokenURL = "https://oauth2.googleapis.com/token"
	account  = "headroom@project.iam.gserviceaccount.com"
)

func keyFile(t *testing.T) (string, *rsa.PublicKey) {
	key, err := rsa.GenerateKey(rand.Reader, 1024)
	if err != nil {
		t.Fatal(err)
	}
	private := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})
	return tempFile(t, fmt.Sprintf(`{"type":"service_account","client_email":%q,"private_key":%q,"token_uri":%q}`, account, private, tokenURL)), &key.PublicKey
}

// google exchanges a service account's signed JWT for a token.
func google(key *rsa.PublicKey, issued *int) http.Handler {
	world := http.NewServeMux()
	world.Handle("metrics.example/", requireBearer("google-token"))
	world.HandleFunc("POST oauth2.googleapis.com/token", func(w http.ResponseWriter, r *http.Request) {
		jwt := append(strings.Split(r.FormValue("assertion"), "."), "", "")
		payload, _ := base64.RawURLEncoding.DecodeString(jwt[1])
		signature, _ := base64.RawURLEncoding.DecodeString(jwt[2])
		var claims struct {
			Iss, Aud, Scope string
			Exp             int64
		}
		hash := sha256.Sum256([]byte(jwt[0] + "." + jwt[1]))
		if r.FormValue("grant_type") != "urn:ietf:params:oauth:grant-type:jwt-bearer" || rsa.VerifyPKCS1v15(key, crypto.SHA256, hash[:], signature) != nil ||
			json.Unmarshal(payload, &claims) != nil || claims.Iss != account || claims.Aud != tokenURL || claims.Exp < time.Now().Unix() ||
			claims.Scope != "https://www.googleapis.com/auth/monitoring.read" {
			http.Error(w, `{"error":"invalid_grant"}`, http.StatusBadRequest)
			return
		}
		*issued++
		fmt.Fprint(w, `{"access_token":"google-token","token_type":"Bearer","expires_in":3600}`)
	})
	return world
}

func TestGoogleIAM(t *testing.T) {
	file, key := keyFile(t)
	otherFile, _ := keyFile(t)
	t.Setenv("GOOGLE_APPLICATION_CREDENTIALS", file)
	for keys, want := range map[string]string{
		"credentials_file: " + file: accepted, "": accepted,
		"credentials_file: " + otherFile: "invalid_grant", "credentials_file: " + tempFile(t, "key"): "is not JSON",
	} {
		issued := 0
		if got := ask(t, client(t, "google_iam: {"+keys+"}", google(key, &issued))); !strings.Contains(got, want) || issued > 1 {
			t.Errorf("%s: got %s, with %d tokens, want %s", keys, got, issued, want)
		}
	}
}
