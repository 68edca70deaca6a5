package prometheus

import (
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/headroom/headroom/internal/config"
)

// hasCredentials reports whether a request to a source may carry anything that tenants must not see.
func hasCredentials(s *config.Source) bool {
	h := &s.HTTP
	isToken := func(segment string) bool { return segment != "" && !isPlain(segment, nil) }
	inURL := len(s.Params) > 0 || s.URL.RawQuery != "" || s.URL.User != nil
	inPath := slices.ContainsFunc(strings.Split(s.URL.Path, "/"), isToken)
	inHeaders := h.BasicAuth != nil || h.Authorization != nil || h.OAuth2 != nil || h.HTTPHeaders != nil
	signsIn := s.SigV4 != nil || s.AzureAD != nil || s.GoogleIAM != nil
	return inURL || inPath || inHeaders || signsIn
}

// secretWords returns the words of a source's credentials in lower case, since a password may be a plain word too.
func secretWords(s *config.Source) []string {
	values := slices.Concat(slices.Collect(maps.Values(s.Params))...)
	values = append(values, slices.Concat(slices.Collect(maps.Values(s.URL.Query()))...)...)
	password, _ := s.URL.User.Password()
	values = append(values, s.URL.User.Username(), password)

	var files []string
	if basic := s.HTTP.BasicAuth; basic != nil {
		values = append(values, basic.Username, string(basic.Password))
		files = append(files, basic.UsernameFile, basic.PasswordFile)
	}
	if authorization := s.HTTP.Authorization; authorization != nil {
		values = append(values, string(authorization.Credentials))
		files = append(files, authorization.CredentialsFile)
	}
	if oauth := s.HTTP.OAuth2; oauth != nil {
		values = append(values, string(oauth.ClientSecret))
		files = append(files, oauth.ClientSecretFile)
	}
	if s.HTTP.HTTPHeaders != nil {
		for _, header := range s.HTTP.HTTPHeaders.Headers {
			values = append(values, header.Values...)
			for _, secret := range header.Secrets {
				values = append(values, string(secret))
			}
			files = append(files, header.Files...)
		}
	}
	for _, name := range files {
		content, _ := os.ReadFile(name) // one that is not named, or cannot be read, was not sent
		values = append(values, string(content))
	}
	return wordsOf(strings.ToLower(strings.Join(values, " ")))
}
