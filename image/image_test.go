package image

import (
	"bytes"
	"compress/gzip"
	"crypto/rand"
	"errors"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/theseus/theseus/image/internal/oci"
	"github.com/theseus/theseus/image/internal/rootfs"
	"github.com/theseus/theseus/internal/host/docker"
)

// noRegistry is an image on a port where nothing listens.
const noRegistry = "127.0.0.1:1/debian"

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// ownRepository gives the test image names that nothing else on the daemon uses.
func ownRepository(t *testing.T) (b *builder, name string) {
	t.Helper()
	client, err := docker.Connect(t.Context())
	check(t, err)
	daemon, err := client.Daemon(t.Context())
	check(t, err)
	previous := repository
	repository = "theseus-test-" + strings.ToLower(rand.Text()[:8])
	t.Cleanup(func() {
		ours := "label=" + labelRepository + "=" + repository
		ids, _ := exec.Command("docker", "images", "--quiet", "--filter", ours).Output()
		_ = exec.Command("docker", append([]string{"rmi", "--force"}, strings.Fields(string(ids))...)...).Run()
		repository = previous
		client.Close()
	})
	name, err = Name()
	check(t, err)
	quiet := Options{Progress: func(string) {}}
	b = &builder{Options: quiet, client: client, arch: daemon.Arch, scratch: t.TempDir(), browser: browserName()}
	return b, name
}

// loadTinyBrowser stands in for the 300 MB layer, where its content does not matter.
func loadTinyBrowser(t *testing.T, b *builder, version string) oci.Layer {
	t.Helper()
	files := oci.Files{
		rootfs.FactsPath: {Data: []byte(`{"version": "` + version + `"}`)},
		"/unique":        {Data: []byte(repository)},
	}
	layer, err := oci.Spool(b.scratch, files.WriteTar)
	check(t, err)
	layers := []oci.Layer{layer}
	check(t, b.load(t.Context(), oci.Image{Tag: browserName(), Arch: b.arch, Layers: layers, Config: v1.ImageConfig{
		Labels: map[string]string{labelRepository: repository, labelLayerBytes: strconv.FormatInt(layer.Size, 10)},
	}}))
	return layer
}

func ensure(t *testing.T) (steps string) {
	t.Helper()
	check(t, Ensure(t.Context(), Options{Base: noRegistry, Progress: func(step string) { steps += step + "\n" }}))
	return steps
}

func TestWithNoRegistryTheHostIsPacked(t *testing.T) {
	b, name := ownRepository(t)
	if _, err := Describe(t.Context(), ""); !errors.Is(err, ErrMissing) {
		t.Fatalf("before the build: %v", err)
	}
	steps := ensure(t)
	if !strings.Contains(steps, "pull "+noRegistry) || !strings.Contains(steps, "this host's installed Chromium") {
		t.Errorf("the build did not say what it did:\n%s", steps)
	}
	info, err := Describe(t.Context(), "")
	check(t, err)
	if info.Bytes > 350e6 || strings.Count(info.Chromium, ".") != 3 || info.ChromiumBuilt.Before(oci.Epoch) {
		t.Errorf("built %+v", info)
	}
	if steps := ensure(t); steps != "" {
		t.Errorf("a current image was built again:\n%s", steps)
	}

	built, err := b.client.Image(t.Context(), name)
	check(t, err)
	again, err := b.fromHost(t.Context())
	check(t, err)
	if built.Layers[0] != again.Digest.String() {
		t.Errorf("two packs of one host differ: %s and %s", built.Layers[0], again.Digest)
	}
	listing, err := exec.Command("tar", "-tf", again.Path).Output()
	check(t, err)
	const parts = "LiberationSans-Regular wqy-microhei NotoColorEmoji Devanagari Thai le64.cache- libsoftokn3"
	for wanted := range strings.FieldsSeq(parts) {
		if !bytes.Contains(listing, []byte(wanted)) {
			t.Errorf("the layer lacks %s", wanted)
		}
	}
	if regexp.MustCompile(`(?m)(^|/)s?bin/`).Match(listing) {
		t.Errorf("the layer holds programs besides the browser:\n%s", listing)
	}
}

func TestAnEarlierVersionsBrowserServesWhereNoneCanBeBuilt(t *testing.T) {
	b, _ := ownRepository(t)
	saved := loadTinyBrowser(t, b, "1")
	check(t, exec.Command("docker", "tag", browserName(), formerBrowserName()).Run())
	b.Base, b.arch = noBase, "another"
	layer, err := b.browserLayer(t.Context(), docker.Image{})
	if err != nil || layer.Digest != saved.Digest {
		t.Errorf("got %+v, %v", layer, err)
	}
}

func TestEngineFollowsTheBrowserLayer(t *testing.T) {
	b, name := ownRepository(t)
	loadTinyBrowser(t, b, "1")
	var builds sync.WaitGroup
	for range 3 {
		builds.Go(func() {
			if err := Ensure(t.Context(), Options{Base: noRegistry}); err != nil {
				t.Errorf("one of three builds at once: %v", err)
			}
		})
	}
	builds.Wait()
	first, err := b.client.Image(t.Context(), name)
	check(t, err)

	check(t, b.client.RemoveImage(t.Context(), name))
	if steps := ensure(t); steps != "adding the engine's layer\n" {
		t.Errorf("more than the engine was built:\n%s", steps)
	}
	if second, _ := b.client.Image(t.Context(), name); second.ID != first.ID {
		t.Errorf("two builds gave %s and %s", first.ID, second.ID)
	}

	newer := loadTinyBrowser(t, b, "2")
	ensure(t)
	if info, err := Describe(t.Context(), ""); info.Chromium != "2" {
		t.Errorf("after a newer browser: %+v, %v", info, err)
	}
	fetched, err := b.fetchLayer(t.Context(), oci.Layer{Digest: newer.Digest, Size: newer.Size})
	if fetched.Digest != newer.Digest {
		t.Errorf("fetched %+v, %v; want %s", fetched, err, newer.Digest)
	}
}

func TestSaveLoadAndPrune(t *testing.T) {
	b, name := ownRepository(t)
	layer := loadTinyBrowser(t, b, "1")
	older, mine := repository+":0123456789abcdef", repository+":mine"
	for tag, engine := range map[string]string{older: "image.go", mine: "name.go"} {
		b.engine = engine
		check(t, b.addEngine(t.Context(), tag, layer))
	}
	ensure(t)
	removed, err := Prune(t.Context())
	check(t, err)
	if !slices.Equal(removed, []string{older}) {
		t.Errorf("pruned %q, want only %s", removed, older)
	}

	var archive bytes.Buffer
	check(t, Save(t.Context(), &archive))
	for _, tag := range []string{name, mine, browserName()} {
		check(t, b.client.RemoveImage(t.Context(), tag))
	}
	check(t, Load(t.Context(), &archive))
	for _, tag := range []string{name, browserName()} {
		_, err := b.client.Image(t.Context(), tag)
		check(t, err)
	}
	if err := Load(t.Context(), strings.NewReader("not an archive")); err == nil ||
		!strings.Contains(err.Error(), "theseus image save") {
		t.Errorf("loading text gave %v", err)
	}
}

func TestACarriedEngineServesAnotherArchitecture(t *testing.T) {
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	_, _ = zipper.Write([]byte("engine"))
	check(t, zipper.Close())
	carried["other"] = packed.String()
	defer delete(carried, "other")

	path, err := (&builder{arch: "other", scratch: t.TempDir()}).findEngine(t.Context())
	check(t, err)
	if got, _ := os.ReadFile(path); string(got) != "engine" {
		t.Errorf("unpacked %q", got)
	}
}

func TestTagFollowsContent(t *testing.T) {
	id := strings.Repeat("x", 80)
	tag := func(content string) string {
		path := t.TempDir() + "/binary"
		check(t, os.WriteFile(path, []byte(content), 0o600))
		tag, err := tagOf(path)
		check(t, err)
		return tag
	}
	withID := func(id, rest string) string { return tag("\xff Go build ID: \"" + id + "\"\n" + rest) }
	if withID(id, "a") != withID(id, "b") || withID(id, "a") == withID(id+"y", "a") {
		t.Error("the tag does not follow the build id")
	}
	if withID("fixed", "a") == withID("fixed", "b") || tag("a") == tag("b") {
		t.Error("without a real build id, the tag does not follow the content")
	}
	own, err := os.Open(os.Args[0])
	check(t, err)
	defer own.Close()
	if buildID(own) == nil {
		t.Errorf("no build id found in a %s binary", runtime.GOOS)
	}
}

func TestEveryListOfPackagesAgrees(t *testing.T) {
	for _, path := range []string{"../Dockerfile", "../scripts/setup"} {
		text, err := os.ReadFile(path)
		unwrapped := strings.Join(strings.Fields(strings.ReplaceAll(string(text), "\\\n", "")), " ")
		if !strings.Contains(unwrapped, rootfs.Packages) {
			t.Errorf("%s does not install %s (%v)", path, rootfs.Packages, err)
		}
	}
}
