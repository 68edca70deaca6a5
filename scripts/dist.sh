#!/usr/bin/env bash
# Usage: dist.sh VERSION OS/ARCH...
# Writes an archive for each platform, an OCI image of the Linux ones, and their checksums, to dist/.
# The image takes its public CAs from CA_FILE.
set -euo pipefail
cd "$(dirname "$0")/.."

version=$1
shift
rm -rf dist
mkdir -p dist/completions
for shell in bash zsh fish; do
	go run ./cmd/headroom completion "$shell" >"dist/completions/headroom.$shell"
done

builds=()
for platform in "$@"; do
	name=headroom_${version}_${platform/\//_}
	CGO_ENABLED=0 GOOS=${platform%/*} GOARCH=${platform#*/} \
		go build -trimpath -ldflags "-s -w -X main.version=$version" -o "dist/$name/headroom" ./cmd/headroom
	cp -R README.md docs examples schema dist/completions "dist/$name"
	tar -C dist -czf "dist/$name.tar.gz" "$name"
	[[ $platform != linux/* ]] || builds+=("${platform#*/}=$PWD/dist/$name/headroom")
done

if ((${#builds[@]})); then
	go run -C scripts/image . "$PWD/dist/image" "$version" "${CA_FILE:-/etc/ssl/certs/ca-certificates.crt}" "${builds[@]}"
	tar -C dist/image -cf "dist/headroom_${version}_oci.tar" oci-layout index.json blobs
fi

cd dist
rm -r -- */
shasum -a 256 -- *.tar* >checksums.txt
