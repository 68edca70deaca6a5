package notify

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// chatGap is the least time between one replica's messages to a chat group. DingTalk and WeCom take 20 per minute,
// and at 6 per minute three replicas that all serve stay under that. Feishu and Slack take more, but people do not.
const chatGap = 10 * time.Second

// service is what sets one type of receiver apart. Each is sent plain text, never Markdown or a card.
type service struct {
	gap      time.Duration
	maxBytes int               // of the text
	maxItems int               // in one message
	escaper  *strings.Replacer // makes what is still markup in plain text into text
	signs    bool

	// encode returns the body, and adds to the request's URL or headers.
	encode func(r *http.Request, l *letter, secret string, now time.Time) ([]byte, error)
	// codeKey is where a reply has its code, for a service that reports failure with HTTP 200. Codes that are not listed are final.
	codeKey string
	codes   map[int]failure
}

var (
	// Feishu reads <at …> and WeCom <@id> even in plain text, and neither has an escape, so look-alikes replace them.
	lookAlikes = strings.NewReplacer("<", "＜", "@", "＠", "](", "] (", "**", "＊＊")
	entities   = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "@", "＠")

	busy      = failure{cause: "the service is busy", passing: true}
	throttled = failure{cause: "too many messages; is something else using this bot?", passing: true}
	noBot     = failure{cause: "there is no such bot, or it is turned off; check the URL in urlFile"}
)

var services = map[string]*service{
	"dingtalk": {
		gap: chatGap, maxBytes: 4000, maxItems: maxQueued, escaper: lookAlikes, signs: true, encode: dingTalk, codeKey: "errcode",
		codes: map[int]failure{
			-1: busy, 130101: throttled.after(10 * time.Minute), 410100: throttled.after(10 * time.Minute),
			660026: throttled.after(time.Minute), 90030: throttled.after(time.Minute),
			310000: {cause: "the bot's security settings refuse it; check secretFile, the clock, and the bot's keywords and addresses"},
			300005: noBot, 400101: noBot, 400102: noBot, 400106: noBot,
		},
	},
	"feishu": { // the whole body may have 20 KB, and JSON spends up to six bytes on one
		gap: chatGap, maxBytes: 3300, maxItems: maxQueued, escaper: lookAlikes, signs: true, encode: feishu, codeKey: "code",
		codes: map[int]failure{
			11232: throttled, 9499: throttled,
			19021: {cause: "the signature is refused; check secretFile and the clock"},
			19022: {cause: "this address is not on the bot's list"},
			19024: {cause: "the message has none of the bot's keywords; make \"headroom\" one"},
		},
	},
	"wecom": {
		gap: chatGap, maxBytes: 2048, maxItems: maxQueued, escaper: lookAlikes, encode: weCom, codeKey: "errcode",
		codes: map[int]failure{-1: busy, 45009: throttled.after(time.Minute), 93000: noBot},
	},
	"slack":   {gap: chatGap, maxBytes: 4000, maxItems: maxQueued, escaper: entities, encode: slack},
	"webhook": {gap: time.Second, maxBytes: 4000, maxItems: 1000, escaper: lookAlikes, signs: true, encode: webhook},
}

type object = map[string]any

func sign(key, message string) string {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(message))
	return base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

func dingTalk(r *http.Request, l *letter, secret string, now time.Time) ([]byte, error) {
	if secret != "" {
		query, milliseconds := r.URL.Query(), strconv.FormatInt(now.UnixMilli(), 10)
		query.Set("timestamp", milliseconds)
		query.Set("sign", sign(secret, milliseconds+"\n"+secret))
		r.URL.RawQuery = query.Encode()
	}
	return json.Marshal(object{"msgtype": "text", "text": object{"content": l.Text}})
}

func feishu(_ *http.Request, l *letter, secret string, now time.Time) ([]byte, error) {
	body := object{"msg_type": "text", "content": object{"text": l.Text}}
	if secret != "" {
		seconds := strconv.FormatInt(now.Unix(), 10)
		body["timestamp"], body["sign"] = seconds, sign(seconds+"\n"+secret, "") // the key is what one would expect to be the message
	}
	return json.Marshal(body)
}

func weCom(_ *http.Request, l *letter, _ string, _ time.Time) ([]byte, error) {
	return json.Marshal(object{"msgtype": "text", "text": object{"content": l.Text}})
}

func slack(_ *http.Request, l *letter, _ string, _ time.Time) ([]byte, error) {
	return json.Marshal(object{"text": l.Text, "mrkdwn": false, "unfurl_links": false, "unfurl_media": false})
}

// webhook signs as Standard Webhooks does, so that a receiver can check it with one of that project's libraries.
func webhook(r *http.Request, l *letter, secret string, now time.Time) ([]byte, error) {
	if encoded, ok := strings.CutPrefix(secret, "whsec_"); ok {
		key, err := base64.StdEncoding.DecodeString(encoded)
		if err != nil || len(key) == 0 {
			return nil, errors.New("secretFile: what follows whsec_ is not base64")
		}
		secret = string(key)
	}
	body, err := json.Marshal(l)
	seconds := strconv.FormatInt(now.Unix(), 10)
	r.Header.Set("Webhook-Id", l.id)
	r.Header.Set("Webhook-Timestamp", seconds)
	if secret != "" {
		r.Header.Set("Webhook-Signature", "v1,"+sign(secret, l.id+"."+seconds+"."+string(body)))
	}
	return body, err
}
