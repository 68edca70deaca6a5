package manifest

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/headroom/headroom/internal/config/yamlcheck"
	"github.com/headroom/headroom/internal/text/message"
)

// CheckSchema returns what the API server would refuse in the object's spec, or drop from it.
func (o Found) CheckSchema() yamlcheck.Problems { return checkSchema(o.Node) }

func checkSchema(object *yaml.Node) (problems yamlcheck.Problems) {
	specSchema().check(problems.Root(object, "").Map().Get("spec"))
	return problems
}

var (
	repeatedKey = regexp.MustCompile(`line \d+: mapping key .* already defined at line \d+`)
	lineNumber  = regexp.MustCompile(`line \d+`)
)

// whyNotDecoded words the YAML library's error, which would name Go's types.
func whyNotDecoded(object *yaml.Node, err error) string {
	stillDecodes := []string{"crd.missing", "crd.unknownField", "crd.misplaced", "crd.notAString", "yaml.notKnown"}
	var faults []string
	for _, p := range checkSchema(object) {
		if !slices.Contains(stillDecodes, p.Message.Code()) {
			faults = append(faults, p.String())
		}
	}
	if repeated := repeatedKey.FindString(err.Error()); repeated != "" {
		return repeated + "; remove one of them"
	}
	return cmp.Or(strings.Join(faults[:min(len(faults), 10)], "; "),
		cmp.Or(lineNumber.FindString(err.Error()), "its metadata")+" has a value of the wrong type")
}

func isGiven(n yamlcheck.Node) bool { return n.Present() && n.YAML().Tag != "!!null" }

func (s *schema) check(n yamlcheck.Node) {
	if !isGiven(n) {
		return
	}
	switch tag := n.YAML().ShortTag(); {
	case s.Type == "object":
		s.checkFields(n.Map())
	case s.Type == "array" && !n.IsList():
		n.Fail("yaml.notAList")
	case s.Type == "array":
		for _, item := range n.Items(maxFileValues) {
			s.Items.check(item)
		}
	case n.IsMap() || n.IsList():
		n.Fail("yaml.notAScalar")
	case s.Type == "integer" && tag != "!!int":
		n.Reject("crd.notAnInteger")
	case s.Type == "boolean" && tag != "!!bool":
		n.Reject("crd.notABoolean")
	case s.Type == "string" && (tag == "!!int" || tag == "!!float" || tag == "!!bool"):
		n.Fail("crd.notAString") // not quoted: another scaler's metadata may have a password
	case s.Enum != nil:
		n.OneOf(s.Enum...)
	}
}

func (s *schema) checkFields(m *yamlcheck.Map) {
	if !m.IsMap() {
		return
	}
	for _, name := range s.fieldNames() {
		field := m.Get(name)
		if !isGiven(field) && slices.Contains(s.Required, name) {
			field.Lack("crd.missing")
		}
		s.Properties[name].check(field)
	}
	for _, key := range m.Keys() {
		switch field := m.Get(key); {
		case s.AdditionalProperties != nil:
			s.AdditionalProperties.check(field)
		case s.Properties[key] == nil && !field.Full():
			s.rejectField(key, field)
		}
	}
}

func (s *schema) rejectField(key string, field yamlcheck.Node) {
	rightPlace := specSchema().find("spec", key, field.IsMap())
	if rightPlace != "" {
		field.Fail("crd.misplaced", rightPlace)
	} else {
		field.Fail("crd.unknownField", suggestField(key, s.fieldNames()))
	}
}

// suggestField also knows a name that was cut short, as the HPA's maxReplicas is.
func suggestField(wrong string, names []string) message.Message {
	stem := strings.ToLower(strings.TrimSuffix(wrong, "s"))
	for _, name := range names {
		if len(stem) > 2 && strings.HasPrefix(strings.ToLower(name), stem) {
			return message.New("suggest.nearest", name)
		}
	}
	return yamlcheck.Suggest(wrong, names)
}

// MentionsScaler reports whether the object has the key scalerAddress anywhere, such as under a misspelled one.
func (o Found) MentionsScaler() bool { return hasText(o.Node, "scalerAddress") }

func hasText(n *yaml.Node, text string) bool {
	inChild := func(child *yaml.Node) bool { return hasText(child, text) }
	return n != nil && (n.Value == text || slices.ContainsFunc(n.Content, inChild))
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
