package lint

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/VictoriaMetrics/metricsql"

	"github.com/headroom/headroom/internal/config/decode"
	"github.com/headroom/headroom/internal/text/format"
	"github.com/headroom/headroom/internal/text/message"
)

// Queries are parsed as MetricsQL, which takes nearly all of PromQL. What it lacks is passed over.
var (
	onlyInPromQL = []string{
		"double_exponential_smoothing", "histogram_count", "histogram_fraction", "histogram_sum", "info", "limit_ratio",
		"ts_of_first_over_time", "ts_of_last_over_time", "ts_of_max_over_time", "ts_of_min_over_time",
	}
	// A WITH template is in this too, since a short one can expand without limit.
	notParsed = regexp.MustCompile(`(?i)\b(anchored|smoothed)\b|\b(fill|fill_left|fill_right|with)\s*\(|\[[^\]()]*\w\s*[-+*/][^\]]*\]`)

	stringOrComment = regexp.MustCompile(`(?s)"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|` + "`[^`]*`" + `|#[^\n]*`)
	variable        = regexp.MustCompile(`\$\{?\w+\}?`)
	wrongDigits     = regexp.MustCompile(`^[\d.,\s]*[０-９零〇一二两三四五六七八九十百千万亿萬億][\d.,\s．，０-９零〇一二两三四五六七八九十百千万亿萬億]*$`)
	lastQuoted      = regexp.MustCompile(`"(?:[^"\\]|\\.)*"$`)
)

// CheckQueries adds an error for each query that does not parse. The object may be empty.
func (r *Report) CheckQueries(place, object string, queries []decode.Written) {
	for _, q := range queries {
		switch fault, certain := parseQuery(q.Query); {
		case fault.Code() == "":
		case certain:
			r.reject(place, object, fault.At(q.Path))
		default:
			r.warn(place, object, fault.At(q.Path))
		}
	}
}

func withoutStrings(query string) string { return stringOrComment.ReplaceAllString(query, `""`) }

func parseQuery(query string) (fault message.Message, certain bool) {
	bare := withoutStrings(query)
	quote := func(text string) string { return format.Quoted(format.Clip(text, 40)) }
	switch {
	case variable.MatchString(bare):
		return message.New("query.variable", variable.FindString(bare)), true
	case wrongDigits.MatchString(query):
		return message.New("query.notANumber", quote(query)), true
	case notParsed.MatchString(bare):
		return fault, false
	}
	parsed, err := metricsql.Parse(query)
	if rollup, ok := parsed.(*metricsql.RollupExpr); ok && rollup.Window != nil {
		return message.New("query.isRange"), false
	}
	if err == nil {
		return fault, false
	}
	rest, _ := strconv.Unquote(lastQuoted.FindString(err.Error()))
	switch text := err.Error(); {
	case strings.HasPrefix(text, "unsupported function") && slices.Contains(onlyInPromQL, rest):
		return fault, false
	case strings.HasPrefix(text, "unsupported function"):
		return message.New("query.unknownFunction", quote(rest)), false
	case strings.Contains(text, "invalid regexp"):
		return message.New("query.badRegexp"), true
	case rest == "":
		return message.New("query.endsEarly"), true
	}
	return message.New("query.syntax", quote(rest)), true
}
