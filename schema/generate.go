//go:build ignore

// This program writes policy.json. `make generate` runs it.
package main

import (
	"log"
	"os"

	"github.com/headroom/headroom/internal/config/decode"
)

func main() {
	schema, err := decode.Schema()
	if err == nil {
		err = os.WriteFile("schema/policy.json", schema, 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}
