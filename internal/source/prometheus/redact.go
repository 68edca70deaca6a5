package prometheus

import (
	"crypto/tls"
	"errors"
	"io/fs"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/headroom/headroom/internal/source"
	"github.com/headroom/headroom/internal/text/format"
	"github.com/headroom/headroom/internal/text/message"
)

// A server or a proxy may echo the request in an error, which tenants then read in their objects' events. The ways to
// encode a credential cannot be listed, and one from a file may have been rotated since. So a source that has any
// credential is quoted only in the query's own words and in plain ones.

const leftOut = "…"

// excerpt makes the source's text fit to quote in a message about a query.
func (c *Client) excerpt(text, query string) string {
	if !hasCredentials(&c.settings) {
		return source.Excerpt(text)
	}
	const mostRead = 2000
	secrets := secretWords(&c.settings)
	fields := strings.Fields(listOfBytes.ReplaceAllString(format.Clip(text, mostRead), leftOut+" "))
	for i, field := range fields {
		bare := strings.TrimFunc(field, isPunctuation)
		isPublic := strings.Contains(query, bare) || bare == c.settings.URL.Host || bare == c.settings.URL.Hostname()
		switch {
		case isPublic, isPlain(field, secrets):
		case strings.Contains(field, "://"):
			fields[i] = "[URL]" // as on the page
		default:
			fields[i] = leftOut
		}
	}
	return source.Excerpt(strings.Join(slices.CompactFunc(fields, areBothLeftOut), " "))
}

func areBothLeftOut(a, b string) bool { return a == leftOut && b == leftOut }

// failure words an error of the HTTP client. One may quote a redirect, a malformed reply or a token server's answer.
func (c *Client) failure(err error, query string) error {
	cause := err
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		cause = withURL.Err
	}
	if !isLocal(cause) {
		err = &redacted{cause, c.excerpt(cause.Error(), query)}
	}
	return source.NetworkError(c.settings.Name, c.settings.Timeout, err)
}

// isLocal reports whether an error is about headroom's own files and settings, and quotes no reply.
func isLocal(err error) bool {
	_, isOurs := errors.AsType[*message.Error](err)
	_, isOfAFile := errors.AsType[*fs.PathError](err)
	_, isOfACertificate := errors.AsType[*tls.CertificateVerificationError](err)
	return isOurs || isOfAFile || isOfACertificate
}

// redacted is an error with another text. It has no Unwrap, which would give the first text away.
type redacted struct {
	cause error
	text  string
}

func (r *redacted) Error() string { return r.text }

func (r *redacted) Is(target error) bool { return errors.Is(r.cause, target) }

var (
	listOfBytes = regexp.MustCompile(`(\b(0x)?[[:xdigit:]]{2,3}\b[\s,:]*){6,}`)
	// plainField is words or numbers, joined as in err-max-series, 1:17 or 10.0.0.7:9090.
	plainField = regexp.MustCompile(`^[\pL\pN]+([-'.:,][\pL\pN]+)*$`)
	plainWord  = regexp.MustCompile(`^(\p{Lu}?[\p{Ll}\p{Lo}]{1,15}(\p{Lu}\p{Ll}{2,}){0,3}\p{Lu}{0,3}s?|[\pL\pN]{1,5})$`)
)

// isPlain reports whether a field of text reads as ordinary words, of which none is part of a secret.
func isPlain(field string, secrets []string) bool {
	const longest = 32
	bare := strings.TrimFunc(field, isPunctuation)
	if len(bare) > longest || !plainField.MatchString(bare) {
		return false
	}
	for _, word := range wordsOf(bare) {
		overlaps := func(secret string) bool { return overlap(strings.ToLower(word), secret) }
		if !plainWord.MatchString(word) || slices.ContainsFunc(secrets, overlaps) {
			return false
		}
	}
	return true
}

// overlap includes a secret that was cut short, or run into another word. Three letters in common are chance.
func overlap(word, secret string) bool {
	const telling = 4
	return word == secret ||
		len(word) >= telling && strings.Contains(secret, word) ||
		len(secret) >= telling && strings.Contains(word, secret)
}

func isPunctuation(r rune) bool { return strings.ContainsRune(`"'()[]{}<>,.:;!?`+"`", r) }

func wordsOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })
}
