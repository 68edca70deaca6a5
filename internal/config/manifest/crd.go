package manifest

import (
	"cmp"
	_ "embed"
	"maps"
	"slices"
	"sync"

	"go.yaml.in/yaml/v3"
)

// scaledObjectCRD is the KEDA Authors' file, under the license beside it. `make generate` copies both from the version
// of KEDA in go.mod, since Go embeds no file of another module.
//
//go:embed keda/keda.sh_scaledobjects.yaml
var scaledObjectCRD []byte

// schema is what the CRD allows at one place of a ScaledObject.
type schema struct {
	Type                 string // empty for a quantity
	Enum                 []string
	Items                *schema
	Properties           map[string]*schema
	AdditionalProperties *schema `yaml:"additionalProperties"`
	Required             []string
}

var specSchema = sync.OnceValue(func() *schema {
	var crd struct {
		Spec struct {
			Versions []struct {
				Schema struct {
					Root schema `yaml:"openAPIV3Schema"`
				}
			}
		}
	}
	if err := yaml.Unmarshal(scaledObjectCRD, &crd); err != nil {
		panic(err)
	}
	return crd.Spec.Versions[0].Schema.Root.Properties["spec"]
})

func (s *schema) fieldNames() []string { return slices.Sorted(maps.Keys(s.Properties)) }

// find returns the path of a field with this name, or nothing.
func (s *schema) find(path, name string, isMap bool) (found string) {
	if s.Items != nil {
		return s.Items.find(path+"[]", name, isMap)
	}
	if field, ok := s.Properties[name]; ok && isMap == (field.Type == "object") {
		return path + "." + name
	}
	for _, key := range s.fieldNames() {
		found = cmp.Or(found, s.Properties[key].find(path+"."+key, name, isMap))
	}
	return found
}
