package manifest

import (
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

type openAPI struct {
	Type           string
	Properties     map[string]openAPI
	Items          *openAPI
	Enum, Required []string
}

func TestTheShapeOfASpecIsThatOfKEDAsCRD(t *testing.T) {
	dir, err := exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}", "github.com/kedacore/keda/v2").Output()
	if err != nil {
		t.Fatal(err)
	}
	text, err := os.ReadFile(strings.TrimSpace(string(dir)) + "/config/crd/bases/keda.sh_scaledobjects.yaml")
	var crd struct {
		Spec struct {
			Versions []struct {
				Schema struct {
					Root openAPI `yaml:"openAPIV3Schema"`
				}
			}
		}
	}
	if err != nil || yaml.Unmarshal(text, &crd) != nil {
		t.Fatal("the CRD cannot be read: ", err)
	}
	var compare func(path string, ours shape, theirs openAPI)
	compare = func(path string, ours shape, theirs openAPI) {
		if ours.is != theirs.Type || !slices.Equal(ours.words, theirs.Enum) {
			t.Errorf("%s is %q of %v, and in the CRD %q of %v", path, ours.is, ours.words, theirs.Type, theirs.Enum)
		}
		if theirs.Items != nil {
			theirs = *theirs.Items
		}
		if a, b := slices.Sorted(maps.Keys(ours.fields)), slices.Sorted(maps.Keys(theirs.Properties)); !slices.Equal(a, b) {
			t.Errorf("%s has %v, and in the CRD %v", path, a, b)
		}
		for name, field := range ours.fields {
			if compare(path+"."+name, field, theirs.Properties[name]); field.required != slices.Contains(theirs.Required, name) {
				t.Errorf("%s.%s is required: %v, unlike in the CRD", path, name, field.required)
			}
		}
	}
	compare("spec", specShape, crd.Spec.Versions[0].Schema.Root.Properties["spec"])
}
