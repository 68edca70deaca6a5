#!/usr/bin/env bash
# Fails if the Go API, the gRPC API or the chart would break a user of the release.
set -euo pipefail
cd "$(dirname "$0")/.."

release=6f0eb94
module=$(go list -m)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/release"
git archive "$release" | tar -x -C "$scratch/release"
go build -C e2e/tools/apidiff -o "$scratch/" tool

for package in $(go list -C "$scratch/release" ./pkg/... ./proto/...); do
	(cd "$scratch/release" && "$scratch/apidiff" -w "$scratch/api" "$package")
	"$scratch/apidiff" -incompatible "$scratch/api" "$package" | sed "s|^|${package#"$module"/}: |"
done | tee "$scratch/broken"
test ! -s "$scratch/broken"

"${BUF:-buf}" breaking --against "$scratch/release"
"${HELM:-helm}" template headroom deploy/chart -f "$scratch/release/deploy/chart/values.yaml" >/dev/null
echo "compatible with $release"
