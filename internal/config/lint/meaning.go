package lint

import (
	"regexp"
	"slices"
	"strings"

	"github.com/VictoriaMetrics/metricsql"
)

// This file guesses what a query measures, from its operations and from Prometheus's conventions for names.
// What it does not recognize is taken for an amount, which gives no warning.

type meaning int

const (
	amount meaning = iota // it adds up over pods, as requests per second do
	constant
	counter
	average
	ratio
	age
)

// isPerUnit reports whether doubling both the load and the pods leaves the figure as it was.
func (m meaning) isPerUnit() bool { return m == average || m == ratio }

func meaningOf(query string) meaning { return meaningOfExpr(parseOrNil(query)) }

// isWeightedLoad reports whether a query multiplies a load by another series, such as the time that a request takes.
func isWeightedLoad(query string) (weighted bool) {
	parsed := parseOrNil(query)
	metricsql.VisitAll(parsed, func(e metricsql.Expr) { weighted = weighted || isWeighted(e) })
	return weighted && meaningOfExpr(parsed) == amount
}

func parseOrNil(query string) metricsql.Expr {
	if notParsed.MatchString(withoutStrings(query)) {
		return nil
	}
	parsed, _ := metricsql.Parse(query) // CheckQueries reports the error
	return parsed
}

func meaningOfExpr(e metricsql.Expr) meaning {
	switch e := e.(type) {
	case *metricsql.NumberExpr, *metricsql.DurationExpr:
		return constant
	case *metricsql.MetricExpr:
		return meaningOfName(metricName(e))
	case *metricsql.RollupExpr:
		return meaningOfExpr(e.Expr)
	case *metricsql.FuncExpr:
		return meaningOfCall(e)
	case *metricsql.AggrFuncExpr:
		return meaningOfAggregate(e)
	case *metricsql.BinaryOpExpr:
		return meaningOfOperation(e)
	}
	return amount
}

func metricName(e *metricsql.MetricExpr) string {
	for _, filter := range slices.Concat(e.LabelFilterss...) {
		if filter.Label == "__name__" && !filter.IsNegative {
			return filter.Value
		}
	}
	return ""
}

// A recording rule's name is level:metric:operations. A name that ends in _count alone is often a gauge's.
var (
	ratioName   = regexp.MustCompile(`[_:](ratio|percent|percentage|utili[sz]ation)([_:]|$)`)
	averageName = regexp.MustCompile(`:(avg|mean)(_i?rate\w*)?$`)
	rateName    = regexp.MustCompile(`:(\w*_)?(i?rate|increase|i?delta|deriv)(\d|_|:|$)`)
	ageName     = regexp.MustCompile(`(^|[_:])age(_of_\w+|_(milli)?seconds|_ms)?(:|$)`)
	counterName = regexp.MustCompile(`(_total|_seconds_(count|sum)|_bucket)(:(sum|max))?$`)
)

func meaningOfName(name string) meaning {
	switch {
	case ratioName.MatchString(name):
		return ratio
	case averageName.MatchString(name):
		return average
	case rateName.MatchString(name):
		return amount
	case ageName.MatchString(name):
		return age
	case counterName.MatchString(name):
		return counter
	}
	return amount
}

// keepMeaning are the functions whose result means what their first argument does.
var keepMeaning = []string{
	"abs", "ceil", "floor", "round", "clamp", "clamp_max", "clamp_min", "scalar", "vector", "label_join", "label_replace",
	"avg_over_time", "last_over_time", "max_over_time", "min_over_time", "sum_over_time", "predict_linear",
}

func meaningOfCall(e *metricsql.FuncExpr) meaning {
	name := strings.ToLower(e.Name)
	switch {
	case name == "histogram_quantile" || name == "histogram_avg":
		return average
	case name == "quantile_over_time" && len(e.Args) == 2:
		return meaningOfExpr(e.Args[1])
	case slices.Contains(keepMeaning, name) && len(e.Args) > 0:
		return meaningOfExpr(e.Args[0])
	}
	return amount
}

func meaningOfAggregate(e *metricsql.AggrFuncExpr) meaning {
	if len(e.Args) == 0 {
		return amount
	}
	series := e.Args[len(e.Args)-1]
	switch strings.ToLower(e.Name) {
	case "avg", "median", "quantile":
		return average
	case "max", "min", "topk", "bottomk":
		return meaningOfExpr(series)
	case "sum":
		// Ten pods that are each 0.7 busy have 7 pods' worth of work.
		each := meaningOfExpr(series)
		if each.isPerUnit() && !isOneSeries(series) {
			return amount
		}
		return each
	}
	return amount
}

func isOneSeries(e metricsql.Expr) bool {
	switch e := e.(type) {
	case *metricsql.NumberExpr:
		return true
	case *metricsql.AggrFuncExpr:
		return e.Modifier.Op == ""
	case *metricsql.BinaryOpExpr:
		return isOneSeries(e.Left) && isOneSeries(e.Right)
	}
	return false
}

func meaningOfOperation(e *metricsql.BinaryOpExpr) meaning {
	if e.Bool {
		return amount
	}
	if e.Op == "-" && isNow(e.Left) {
		return age
	}
	left, right := meaningOfExpr(e.Left), meaningOfExpr(e.Right)
	switch {
	case right == constant:
		return left
	case left == constant:
		return right
	case e.Op == "/":
		return meaningOfQuotient(e, left, right)
	case e.Op == "-" && left == counter && right == counter: // published less consumed
		return amount
	case e.Op == "+" && right == counter:
		return counter
	case (e.Op == "*" || e.Op == "+") && left != counter && right == amount:
		return amount
	}
	return left
}

func meaningOfQuotient(e *metricsql.BinaryOpExpr, left, right meaning) meaning {
	switch {
	case right.isPerUnit(): // bytes over the average size of a message
		return left
	case isWeighted(e.Left): // requests × cost / events
		return amount
	}
	return ratio
}

// isWeighted reports whether an expression is the product of two series.
func isWeighted(e metricsql.Expr) bool {
	product, ok := e.(*metricsql.BinaryOpExpr)
	if !ok || product.Op != "*" {
		return false
	}
	_, leftIsNumber := product.Left.(*metricsql.NumberExpr)
	_, rightIsNumber := product.Right.(*metricsql.NumberExpr)
	return !leftIsNumber && !rightIsNumber
}

func isNow(e metricsql.Expr) bool {
	call, ok := e.(*metricsql.FuncExpr)
	return ok && strings.EqualFold(call.Name, "time")
}
