package yamlcheck

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/common/model"
	"go.yaml.in/yaml/v3"

	"github.com/headroom/headroom/internal/text/format"
)

// Each reader in this file returns false for a value that is absent, and for one that is wrong, which it also records.

// Text returns a scalar without the space around it.
func (n Node) Text() (string, bool) {
	switch {
	case !n.Present():
	case n.yaml.Kind != yaml.ScalarNode:
		n.Fail("yaml.notAScalar")
	case isNull(n.yaml) || strings.TrimSpace(n.yaml.Value) == "":
		n.Fail("yaml.noValue")
	default:
		return strings.TrimSpace(n.yaml.Value), true
	}
	return "", false
}

// Reject is Fail with the value, in quotes, as the first argument.
func (n Node) Reject(code string, args ...any) { n.Fail(code, append([]any{n.quoted()}, args...)...) }

func (n Node) quoted() string {
	if !n.Present() {
		return ""
	}
	return format.Quoted(format.Clip(strings.TrimSpace(n.yaml.Value), 60))
}

// OneOf returns one of the given words.
func (n Node) OneOf(words ...string) (string, bool) {
	text, ok := n.Text()
	if ok && !slices.Contains(words, text) {
		n.Reject("yaml.notKnown", Suggest(text, words))
		return "", false
	}
	return text, ok
}

// Bool returns true only for a value that says so.
func (n Node) Bool() bool {
	text, ok := n.Text()
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		return true
	case "false", "no", "off":
	default:
		if ok {
			n.Reject("yaml.notABool")
		}
	}
	return false
}

// ParseNumber reads a finite decimal number, or with percent set, one followed by a percent sign.
func ParseNumber(text string) (value float64, percent, ok bool) {
	digits := strings.TrimRight(text, "%％")
	value, err := strconv.ParseFloat(strings.ReplaceAll(strings.TrimSpace(digits), "_", ""), 64)
	if percent = digits != text; percent {
		value /= 100
	}
	return value, percent, err == nil && !math.IsInf(value, 0) && !math.IsNaN(value)
}

// Number returns a number that is not negative, quoted or not.
func (n Node) Number() (float64, bool) {
	text, ok := n.Text()
	if !ok {
		return 0, false
	}
	switch v, percent, ok := ParseNumber(text); {
	case !ok:
		n.Reject("yaml.notANumber")
	case percent:
		n.Reject("yaml.shareForNumber", v, v*100)
	case v < 0:
		n.Fail("yaml.negative")
	default:
		return v, true
	}
	return 0, false
}

// Positive returns a number above 0.
func (n Node) Positive() (float64, bool) {
	v, ok := n.Number()
	if ok && v == 0 {
		n.Fail("yaml.notPositive")
		return 0, false
	}
	return v, ok
}

// Int returns a whole number from least to most.
func (n Node) Int(least, most int) (int, bool) {
	text, ok := n.Text()
	if !ok {
		return 0, false
	}
	v, percent, ok := ParseNumber(text)
	if !ok || percent || v != math.Trunc(v) || v < float64(least) || v > float64(most) {
		n.Reject("yaml.notAWholeNumber", least, most)
		return 0, false
	}
	return int(v), true
}

// Share returns a share from 0 to 1, written as 30% or 0.3.
func (n Node) Share() (float64, bool) {
	text, ok := n.Text()
	if !ok {
		return 0, false
	}
	switch v, percent, ok := ParseNumber(text); {
	case ok && !percent && v > 1 && v <= 100:
		n.Reject("yaml.percentWithoutSign", text, v/100)
	case !ok || v < 0 || v > 1:
		n.Reject("yaml.notAShare")
	default:
		return v, true
	}
	return 0, false
}

// Duration returns a duration in Prometheus's form: 90s, 1h30m, 7d.
func (n Node) Duration() (time.Duration, bool) {
	const longest = 10 * 365 * 24 * time.Hour // sums of a few stay far from overflow
	text, ok := n.Text()
	if !ok {
		return 0, false
	}
	d, err := model.ParseDuration(strings.ReplaceAll(text, " ", ""))
	switch v, percent, bare := ParseNumber(text); {
	case err != nil && bare && !percent && v > 0:
		n.Reject("yaml.noUnit", text)
	case err != nil:
		n.Reject("yaml.notADuration")
	case time.Duration(d) > longest:
		n.Reject("yaml.durationTooLong")
	default:
		return time.Duration(d), true
	}
	return 0, false
}

// PositiveDuration returns a duration above 0.
func (n Node) PositiveDuration() (time.Duration, bool) {
	d, ok := n.Duration()
	if ok && d == 0 {
		n.Fail("yaml.zeroDuration")
		return 0, false
	}
	return d, ok
}

// DurationOr returns a duration, or fallback if there is none.
func (n Node) DurationOr(fallback time.Duration) time.Duration {
	if d, ok := n.Duration(); ok {
		return d
	}
	return fallback
}
