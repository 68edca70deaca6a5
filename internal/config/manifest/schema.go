package manifest

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/headroom/headroom/internal/config/yamlcheck"
	"github.com/headroom/headroom/internal/text/message"
)

// shape is what KEDA's CRD allows at one place of a ScaledObject. A test compares it with the CRD.
type shape struct {
	is       string // as OpenAPI names the type; empty for a quantity
	fields   fields // of an object, or of an array's items; nil for a map of strings
	words    []string
	required bool
}

type fields = map[string]shape

func object(f fields) shape      { return shape{is: "object", fields: f} }
func array(f fields) shape       { return shape{is: "array", fields: f} }
func text(words ...string) shape { return shape{is: "string", words: words} }

func required(s shape) shape {
	s.required = true
	return s
}

var (
	integer, boolean = shape{is: "integer"}, shape{is: "boolean"}

	rulesShape = object(fields{
		"policies":     array(fields{"periodSeconds": required(integer), "type": required(text()), "value": required(integer)}),
		"selectPolicy": text(), "stabilizationWindowSeconds": integer, "tolerance": {},
	})
	specShape = object(fields{
		"scaleTargetRef":  required(object(fields{"name": required(text()), "kind": text(), "apiVersion": text(), "envSourceContainerName": text()})),
		"minReplicaCount": integer, "maxReplicaCount": integer, "idleReplicaCount": integer,
		"pollingInterval": integer, "cooldownPeriod": integer, "initialCooldownPeriod": integer,
		"fallback": object(fields{
			"failureThreshold": required(integer), "replicas": required(integer),
			"behavior": text("static", "currentReplicas", "currentReplicasIfHigher", "currentReplicasIfLower", "scalingModifiers"),
		}),
		"advanced": object(fields{
			"restoreToOriginalReplicaCount": boolean,
			"horizontalPodAutoscalerConfig": object(fields{"name": text(), "behavior": object(fields{"scaleUp": rulesShape, "scaleDown": rulesShape})}),
			"scalingModifiers":              object(fields{"formula": text(), "target": text(), "activationTarget": text(), "metricType": text("AverageValue", "Value")}),
		}),
		"triggers": required(array(fields{
			"type": required(text()), "name": text(), "metricType": text(), "useCachedMetrics": boolean, "metadata": required(object(nil)),
			"authenticationRef": object(fields{"name": required(text()), "kind": text("TriggerAuthentication", "ClusterTriggerAuthentication")}),
		})),
	})
)

// CheckSchema returns what the API server would refuse in the object's spec, or drop from it.
func (o Found) CheckSchema() yamlcheck.Problems { return checkSchema(o.Node) }

func checkSchema(object *yaml.Node) (problems yamlcheck.Problems) {
	specShape.check(problems.Root(object, "").Map().Get("spec"))
	return problems
}

var (
	repeatedKey = regexp.MustCompile(`line \d+: mapping key .* already defined at line \d+`)
	lineNumber  = regexp.MustCompile(`line \d+`)
)

// whyNotDecoded words the YAML library's error, which would name Go's types.
func whyNotDecoded(object *yaml.Node, err error) string {
	var faults []string
	for _, p := range checkSchema(object) {
		if decodes := []string{"crd.missing", "crd.unknownField", "crd.misplaced", "crd.notAString", "yaml.notKnown"}; !slices.Contains(decodes, p.Message.Code()) {
			faults = append(faults, p.String())
		}
	}
	if repeated := repeatedKey.FindString(err.Error()); repeated != "" {
		return repeated + "; remove one of them"
	}
	return cmp.Or(strings.Join(faults[:min(len(faults), 10)], "; "),
		cmp.Or(lineNumber.FindString(err.Error()), "its metadata")+" has a value of the wrong type")
}

func (s shape) check(n yamlcheck.Node) {
	if !n.Present() || n.YAML().Tag == "!!null" {
		if s.required {
			n.Lack("crd.missing")
		}
		return
	}
	switch tag := n.YAML().ShortTag(); {
	case s.is == "object":
		s.checkFields(n.Map())
	case s.is == "array" && !n.IsList():
		n.Fail("yaml.notAList")
	case s.is == "array":
		for _, item := range n.Items(maxFileValues) {
			object(s.fields).check(item)
		}
	case n.IsMap() || n.IsList():
		n.Fail("yaml.notAScalar")
	case s.is == "integer" && tag != "!!int":
		n.Reject("crd.notAnInteger")
	case s.is == "boolean" && tag != "!!bool":
		n.Reject("crd.notABoolean")
	case s.is == "string" && (tag == "!!int" || tag == "!!float" || tag == "!!bool"):
		n.Fail("crd.notAString") // not quoted: another scaler's metadata may have a password
	case s.words != nil:
		n.OneOf(s.words...)
	}
}

func (s shape) checkFields(m *yamlcheck.Map) {
	if !m.IsMap() {
		return
	}
	names := slices.Sorted(maps.Keys(s.fields))
	for _, name := range names {
		s.fields[name].check(m.Get(name))
	}
	for _, key := range m.Keys() {
		switch n := m.Get(key); {
		case s.fields == nil:
			text().check(n)
		case slices.Contains(names, key) || n.Full():
		case specShape.find("spec", key, n.IsMap()) != "":
			n.Fail("crd.misplaced", specShape.find("spec", key, n.IsMap()))
		default:
			n.Fail("crd.unknownField", suggestField(key, names))
		}
	}
}

// find returns the path of a field with this name, or nothing.
func (s shape) find(path, name string, isMap bool) (found string) {
	if field, has := s.fields[name]; has && isMap == (field.is == "object") {
		return path + "." + name
	}
	for _, key := range slices.Sorted(maps.Keys(s.fields)) {
		if field := s.fields[key]; field.is == "array" {
			found = cmp.Or(found, field.find(path+"."+key+"[]", name, isMap))
		} else {
			found = cmp.Or(found, field.find(path+"."+key, name, isMap))
		}
	}
	return found
}

// suggestField also knows a name that was cut short, as the HPA's maxReplicas is.
func suggestField(wrong string, names []string) message.Message {
	stem := strings.ToLower(strings.TrimSuffix(wrong, "s"))
	if i := slices.IndexFunc(names, func(name string) bool { return len(stem) > 2 && strings.HasPrefix(strings.ToLower(name), stem) }); i >= 0 {
		return message.New("suggest.nearest", names[i])
	}
	return yamlcheck.Suggest(wrong, names)
}

// MentionsScaler reports whether the object has the key scalerAddress anywhere, such as under a misspelled one.
func (o Found) MentionsScaler() bool { return hasText(o.Node, "scalerAddress") }

func hasText(n *yaml.Node, text string) bool {
	return n != nil && (n.Value == text || slices.ContainsFunc(n.Content, func(child *yaml.Node) bool { return hasText(child, text) }))
}

// APIVersion returns the object's, as it is written.
func (o Found) APIVersion() string {
	var head struct {
		APIVersion string `yaml:"apiVersion"`
	}
	if o.Node != nil {
		_ = o.Node.Decode(&head) // CheckSchema reports a value of the wrong type
	}
	return head.APIVersion
}
