package prometheus

import (
	"bytes"
	"encoding/json"

	"github.com/prometheus/common/model"

	"github.com/headroom/headroom/internal/source"
	"github.com/headroom/headroom/internal/text/message"
)

var errGarbled = message.NewError("source.garbled", message.Subject)

func parseAnswer(data result, rows bool, maxSeries int) (source.Vector, error) {
	switch data.ResultType {
	case "scalar":
		var scalar model.Scalar
		if json.Unmarshal(data.Result, &scalar) != nil {
			return source.Vector{}, errGarbled
		}
		return source.Vector{Series: []source.Series[float64]{{Value: float64(scalar.Value)}}, Count: 1}, nil
	case "vector":
		return parseVector(data.Result, rows, maxSeries)
	case "matrix":
		return source.Vector{NotNumbers: message.NewError("reading.range", message.Subject)}, nil
	case "string":
		return source.Vector{NotNumbers: message.NewError("reading.string", message.Subject)}, nil
	}
	return source.Vector{}, errGarbled
}

func parseVector(raw []byte, rows bool, maxSeries int) (v source.Vector, _ error) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	if open, err := decoder.Token(); err != nil || open != json.Delim('[') {
		return source.Vector{}, errGarbled
	}
	for decoder.More() {
		var sample struct {
			Metric    source.Labels
			Value     *model.Scalar
			Histogram json.RawMessage
		}
		switch err := decoder.Decode(&sample); {
		case sample.Histogram != nil:
			return source.Vector{NotNumbers: message.NewError("reading.histogram", message.Subject)}, nil
		case err != nil || sample.Value == nil:
			return source.Vector{}, errGarbled
		case v.Count == maxSeries:
			return source.Vector{}, message.NewError("source.tooManySeries", message.Subject, maxSeries)
		case rows:
			v.Series = append(v.Series, source.Series[float64]{Labels: sample.Metric, Value: float64(sample.Value.Value)})
		case v.Count == 0:
			v.Series = []source.Series[float64]{{Value: float64(sample.Value.Value)}}
		}
		v.Count++
	}
	return v, nil
}
