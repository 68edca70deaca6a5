package decide_test

import (
	"encoding/json"
	"os"
	"reflect"
	"testing"

	"github.com/headroom/headroom/pkg/decide"
)

// The file has every field of version 1, and must not be changed to make this test pass.
func TestNothingOfASavedMemoryOfVersion1IsLost(t *testing.T) {
	saved, err := os.ReadFile("testdata/memory-v1.json")
	if err != nil {
		t.Fatal(err)
	}
	memory, err := decide.RestoreMemory(saved, noon)
	if err != nil {
		t.Fatal(err)
	}

	var want, got any
	if err := json.Unmarshal(saved, &want); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(memory.Save(), &got); err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("saved again, it is\n%v\nand not\n%v", got, want)
	}
}
