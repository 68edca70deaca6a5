package trace

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// maxValue keeps sums over a whole trace finite.
const maxValue = 1e18

// A notation is a way to write numbers: 1,234.5 or 1.234,5. Either may group digits with spaces or apostrophes.
type notation struct {
	pattern *regexp.Regexp
	plain   *strings.Replacer
}

func newNotation(group, point string) notation {
	return notation{
		regexp.MustCompile(`^[-+]?(?:(?:\d+|[1-9]\d{0,2}(?:[` + group + `' \x{a0}\x{202f}]\d{3})+)(?:[` + point + `]\d*)?|[` + point + `]\d+)(?:[eE][-+]?\d+)?$`),
		strings.NewReplacer(group, "", "'", "", " ", "", "\u00a0", "", "\u202f", "", point, "."),
	}
}

var decimalPoint, decimalComma = newNotation(",", "."), newNotation(".", ",")

func looksLikeNumber(text string) bool {
	return decimalPoint.pattern.MatchString(text) || decimalComma.pattern.MatchString(text)
}

// gaps are what exporters write where a series has no sample.
var gaps = []string{"", "nan", "null", "none", "undefined", "na", "n/a", "#n/a", "-"}

type number struct {
	value   float64
	present bool
}

func parseNumbers(cells []cell, mayGroupWithPoints bool) ([]number, error) {
	n, err := notationOf(cells, mayGroupWithPoints)
	if err != nil {
		return nil, err
	}
	numbers := make([]number, len(cells))
	for i, c := range cells {
		if slices.Contains(gaps, strings.ToLower(c.text)) {
			continue
		}
		if !n.pattern.MatchString(c.text) {
			return nil, c.errorf("is not a plain number; remove any unit (in Grafana, turn off Formatted data), or leave the field empty")
		}
		value, err := strconv.ParseFloat(n.plain.Replace(c.text), 64)
		if err != nil || value < 0 || value > maxValue {
			return nil, c.errorf("is not from 0 to %g", maxValue)
		}
		numbers[i] = number{value, true}
	}
	return numbers, nil
}

// notationOf settles the notation for the whole column, from the values that fit only one.
func notationOf(cells []cell, mayGroupWithPoints bool) (notation, error) {
	var point, comma, either *cell
	for i := range cells {
		c := &cells[i]
		if !strings.ContainsAny(c.text, ".,") {
			mayGroupWithPoints = mayGroupWithPoints || len(c.text) == 3 && looksLikeNumber(c.text) // 1.234 beside 987
			continue
		}
		switch isPoint, isComma := decimalPoint.pattern.MatchString(c.text), decimalComma.pattern.MatchString(c.text); {
		case isPoint && isComma:
			either = c
		case isPoint:
			point = c
		case isComma:
			comma = c
		}
	}
	switch {
	case point != nil && comma != nil:
		return notation{}, comma.errorf("has a decimal comma, but %q on line %d has a decimal point; use one of them", point.text, point.line)
	case comma != nil:
		return decimalComma, nil
	case point == nil && either != nil && (strings.Contains(either.text, ",") || mayGroupWithPoints):
		return notation{}, either.errorf("may be about %s or a thousand times that; save the numbers without thousands separators, or with other than three decimals",
			either.text[:strings.IndexAny(either.text, ".,")])
	}
	return decimalPoint, nil
}
