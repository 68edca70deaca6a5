// Command image writes headroom's container image as an OCI layout, with no container engine. It matches the Dockerfile.
//
// Usage: image FOLDER TAG CA_FILE ARCH=BINARY...
package main

import (
	"archive/tar"
	"bytes"
	"errors"
	"io"
	"log"
	"os"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

var config = v1.Config{
	User:         "65532:65532",
	ExposedPorts: map[string]struct{}{"8080/tcp": {}, "9090/tcp": {}},
	Entrypoint:   []string{"/headroom"},
	Cmd:          []string{"serve"},
}

func main() {
	if log.SetFlags(0); len(os.Args) < 5 {
		log.Fatal("usage: image FOLDER TAG CA_FILE ARCH=BINARY...")
	}
	if err := write(os.Args[1], os.Args[2], os.Args[3], os.Args[4:]); err != nil {
		log.Fatal(err)
	}
}

func write(folder, tag, caFile string, builds []string) error {
	var index v1.ImageIndex = empty.Index
	for _, build := range builds {
		arch, binary, _ := strings.Cut(build, "=")
		img, err := image(arch, binary, caFile)
		if err != nil {
			return err
		}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: img, Descriptor: v1.Descriptor{Platform: &v1.Platform{OS: "linux", Architecture: arch}}})
	}
	path, err := layout.Write(folder, empty.Index)
	if err != nil {
		return err
	}
	return path.AppendIndex(index, layout.WithAnnotations(map[string]string{"org.opencontainers.image.ref.name": tag}))
}

func image(arch, binary, caFile string) (v1.Image, error) {
	var files bytes.Buffer
	w := tar.NewWriter(&files)
	if err := errors.Join(add(w, "etc/ssl/certs/ca-certificates.crt", caFile, 0o644), add(w, "headroom", binary, 0o755), w.Close()); err != nil {
		return nil, err
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(files.Bytes())), nil }
	layer, err := tarball.LayerFromOpener(open, tarball.WithMediaType(types.OCILayer))
	if err != nil {
		return nil, err
	}
	base := mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON)
	if base, err = mutate.ConfigFile(base, &v1.ConfigFile{OS: "linux", Architecture: arch, Config: config, RootFS: v1.RootFS{Type: "layers"}}); err != nil {
		return nil, err
	}
	return mutate.AppendLayers(base, layer)
}

func add(w *tar.Writer, name, from string, mode int64) error {
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := w.WriteHeader(&tar.Header{Name: name, Mode: mode, Size: int64(len(content))}); err != nil {
		return err
	}
	_, err = w.Write(content)
	return err
}
