package oci

import (
	"encoding/json"
	"errors"
	"io"

	"github.com/opencontainers/go-digest"
	"github.com/opencontainers/image-spec/specs-go"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"
)

// An Image is a Linux image with one tag.
type Image struct {
	Tag, Arch string
	Config    v1.ImageConfig
	Layers    []Layer
}

// WriteArchive writes an OCI layout, with the manifest.json that Docker's
// classic store reads. A layer without a path is named and left out, which
// Docker accepts for one that it has.
func (image Image) WriteArchive(w io.Writer) error {
	files := Files{}
	var failed error
	encode := func(value any) []byte {
		data, err := json.Marshal(value)
		failed = errors.Join(failed, err)
		return data
	}
	addBlob := func(mediaType string, value any) v1.Descriptor {
		data := encode(value)
		sum := digest.FromBytes(data)
		files["/"+blobPath(sum)] = File{Data: data}
		return v1.Descriptor{MediaType: mediaType, Digest: sum, Size: int64(len(data))}
	}

	version := specs.Versioned{SchemaVersion: 2}
	config := v1.Image{
		Created: &Epoch, Platform: v1.Platform{OS: "linux", Architecture: image.Arch},
		Config: image.Config, RootFS: v1.RootFS{Type: "layers"},
	}
	manifest := v1.Manifest{Versioned: version, MediaType: v1.MediaTypeImageManifest}
	var layerPaths []string
	for _, layer := range image.Layers {
		config.RootFS.DiffIDs = append(config.RootFS.DiffIDs, layer.Digest)
		config.History = append(config.History, v1.History{Created: &Epoch, CreatedBy: "theseus image build"})
		described := v1.Descriptor{MediaType: v1.MediaTypeImageLayer, Digest: layer.Digest, Size: layer.Size}
		manifest.Layers = append(manifest.Layers, described)
		layerPaths = append(layerPaths, blobPath(layer.Digest))
		if layer.Path != "" {
			files["/"+blobPath(layer.Digest)] = File{Source: layer.Path}
		}
	}
	manifest.Config = addBlob(v1.MediaTypeImageConfig, config)
	entry := addBlob(v1.MediaTypeImageManifest, manifest)
	entry.Annotations = map[string]string{"io.containerd.image.name": "docker.io/library/" + image.Tag}

	files["/"+v1.ImageLayoutFile] = File{Data: encode(v1.ImageLayout{Version: v1.ImageLayoutVersion})}
	index := v1.Index{Versioned: version, MediaType: v1.MediaTypeImageIndex, Manifests: []v1.Descriptor{entry}}
	files["/"+v1.ImageIndexFile] = File{Data: encode(index)}
	files["/manifest.json"] = File{Data: encode([]map[string]any{{
		"Config": blobPath(manifest.Config.Digest), "RepoTags": []string{image.Tag}, "Layers": layerPaths,
	}})}
	if failed != nil {
		return failed
	}
	return files.WriteTar(w)
}

func blobPath(sum digest.Digest) string { return v1.ImageBlobsDir + "/sha256/" + sum.Encoded() }
