#!/usr/bin/env bash
# Fails if the gRPC API, the Go API, the chart or the decoder would break a user of the release.
set -euo pipefail
cd "$(dirname "$0")/.."

release=ba88a2e
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/release"
git archive "$release" | tar -x -C "$scratch/release"

"${BUF:-buf}" breaking --against "$scratch/release"
"${HELM:-helm}" template headroom deploy/chart -f "$scratch/release/deploy/chart/values.yaml" >/dev/null

examples=pkg/parse/example_test.go
echo "{\"Replace\": {\"$examples\": \"$scratch/release/$examples\"}}" >"$scratch/overlay.json"
go test -overlay "$scratch/overlay.json" -run Example ./pkg/parse
go run ./cmd/headroom validate -f "$scratch/release/examples" --config "$scratch/release/examples/platform/headroom.yaml"
echo "compatible with $release"
