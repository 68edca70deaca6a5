package builder

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/headroom/headroom/internal/config/decode"
	"github.com/headroom/headroom/internal/config/yamlcheck"
	"github.com/headroom/headroom/pkg/policy"
)

// draft is a form as it was sent, and what is wrong with it.
type draft struct {
	form     url.Values
	problems yamlcheck.Problems
}

func (d *draft) text(name string) string {
	return strings.TrimSpace(strings.ReplaceAll(strings.ToValidUTF8(d.form.Get(name), "�"), "\r\n", "\n"))
}

// value lets a field be read, and its faults worded, like a policy's. An empty field is absent.
func (d *draft) value(name string) yamlcheck.Node {
	if d.text(name) == "" {
		return d.problems.Root(nil, name)
	}
	return d.problems.Flag(name, d.text(name))
}

// each visits the entries of a list, with the prefix of their fields' names.
func (d *draft) each(list string, kinds []Kind, visit func(prefix string, kind Kind)) {
	for i := 0; ; i++ {
		prefix := fmt.Sprintf("%s[%d].", list, i)
		k := slices.IndexFunc(kinds, func(k Kind) bool { return k.Key == d.text(prefix+"kind") })
		if k < 0 {
			return
		}
		visit(prefix, kinds[k])
	}
}

// object writes the ScaledObject. It builds a tree and leaves the quoting to the YAML library, so what was typed stays a value.
func (d *draft) object() (string, error) {
	namespace, target := d.name("namespace", validation.IsDNS1123Label), d.name("target", validation.IsDNS1123Subdomain)
	least, _ := d.value("minReplicaCount").Need("give.replicas").Int(0, policy.MaxReplicas)
	most, _ := d.value("maxReplicaCount").Need("give.replicas").Int(max(least, 1), policy.MaxReplicas)
	d.value("scalerAddress").Need("give.address")

	body, hasCeiling := d.policy(strings.NewReplacer("$namespace", namespace, "$target", target))
	text, err := body.YAML()
	if err != nil {
		return "", err
	}
	ref := mapping("name", quoted(target))
	switch kind := d.text("kind"); kind {
	case "Rollout":
		ref = mapping("apiVersion", "argoproj.io/v1alpha1", "kind", kind, "name", quoted(target))
	case "StatefulSet":
		ref = mapping("kind", kind, "name", quoted(target))
	}
	spec := mapping("scaleTargetRef", ref, "minReplicaCount", fmt.Sprint(least), "maxReplicaCount", fmt.Sprint(max(most, least, 1)))
	if hasCeiling {
		put(spec, "advanced", mapping("horizontalPodAutoscalerConfig", mapping("behavior", mapping("scaleDown", mapping("stabilizationWindowSeconds", "0")))))
	}
	metadata := mapping("scalerAddress", quoted(d.text("scalerAddress")), "policy", quoted(text))
	put(spec, "triggers", sequence(mapping("type", "external", "metadata", metadata)))
	return encode(mapping("apiVersion", "keda.sh/v1alpha1", "kind", "ScaledObject",
		"metadata", mapping("name", quoted(target), "namespace", quoted(namespace)), "spec", spec))
}

// name reads a Kubernetes name, which is then safe to put in a query. A bad one is replaced by a placeholder, so that the rest is checked too.
func (d *draft) name(field string, faults func(string) []string) string {
	name, given := d.value(field).Need("give.kubernetesName").Text()
	if given && len(faults(name)) == 0 {
		return name
	}
	if given {
		d.value(field).Reject("form.notAKubernetesName")
	}
	return "unnamed"
}

func (d *draft) policy(names *strings.Replacer) (body decode.Draft, hasCeiling bool) {
	body = decode.NewDraft()
	for _, key := range []string{"timezone", "startup", "warmup"} {
		body.Set(key, d.text(key))
	}
	hasSignal := false
	d.each("signals", signalKinds, func(prefix string, kind Kind) {
		d.entry(body.Add("signals"), prefix, kind, names)
		hasSignal = true
	})
	d.each("windows", windowKinds, func(prefix string, kind Kind) {
		d.entry(body.Add("windows"), prefix, kind, names)
		hasCeiling = hasCeiling || d.text(prefix+"max") != ""
	})
	if hasSignal && hasCeiling { // the HPA's own five minutes would delay the ceiling too, so they move into the policy
		body.Map("scaleDown").Set("for", "5m")
	}
	return body, hasCeiling
}

func (d *draft) entry(entry decode.Draft, prefix string, kind Kind, names *strings.Replacer) {
	for _, f := range kind.Fields {
		switch text := d.text(prefix + f.Key); {
		case f.Trial():
		case f.Type == "days":
			entry.SetList(f.Key, d.form[prefix+f.Key])
		case f.Type == "query" && text != "":
			setInput(entry, f, names.Replace(text))
		case f.Type == "query" && !f.optional:
			d.value(prefix + f.Key).Need("give.query")
			entry.Set(f.Key, "0") // or the signal would have no kind, and a confusing error for that
		case f.Type == "datetime-local":
			entry.Set(f.Key, strings.Replace(text, "T", " ", 1))
		default:
			entry.Set(f.Key, text)
		}
	}
}

var catalogMetric = regexp.MustCompile(`^\{\s*metric:\s*([^\s{},]+)\s*\}$`)

func setInput(entry decode.Draft, f Field, text string) {
	switch match := catalogMetric.FindStringSubmatch(text); {
	case match != nil:
		entry.Map(f.Key).Set("metric", match[1])
	case f.zeroOnEmpty:
		entry.Map(f.Key).Set("query", text)
	default:
		entry.Set(f.Key, text)
	}
	if f.zeroOnEmpty {
		entry.Map(f.Key).Set("onEmpty", "zero")
	}
}

// mapping takes keys and values in turn, as put does.
func mapping(pairs ...any) *yaml.Node {
	m := &yaml.Node{Kind: yaml.MappingNode}
	for pair := range slices.Chunk(pairs, 2) {
		put(m, pair[0].(string), pair[1])
	}
	return m
}

// put adds a node, or a string that may be a number. It leaves out an empty string.
func put(m *yaml.Node, key string, value any) {
	node, isNode := value.(*yaml.Node)
	if !isNode {
		node = &yaml.Node{Kind: yaml.ScalarNode, Value: value.(string)}
	}
	if isNode || node.Value != "" {
		m.Content = append(m.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key}, node)
	}
}

func sequence(items ...*yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.SequenceNode, Content: items}
}

// quoted is a string, in quotes if kubectl would otherwise read it as something else: 123, or no.
func quoted(text string) *yaml.Node {
	node := new(yaml.Node)
	_ = node.Encode(text) // any string can be
	return node
}

func encode(node *yaml.Node) (string, error) {
	var b strings.Builder
	encoder := yaml.NewEncoder(&b)
	encoder.SetIndent(2)
	if err := encoder.Encode(node); err != nil {
		return "", err
	}
	err := encoder.Close()
	return b.String(), err
}
