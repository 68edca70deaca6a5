#!/usr/bin/env bash
# Fails if the gRPC API or the chart would break a user of the release.
set -euo pipefail
cd "$(dirname "$0")/.."

release=ba88a2e
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/release"
git archive "$release" | tar -x -C "$scratch/release"

"${BUF:-buf}" breaking --against "$scratch/release"
"${HELM:-helm}" template headroom deploy/chart -f "$scratch/release/deploy/chart/values.yaml" >/dev/null
echo "compatible with $release"
