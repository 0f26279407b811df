package e2e

import (
	"archive/zip"
	"bytes"
	"fmt"
	"image"
	_ "image/jpeg"
	_ "image/png"
	"io/fs"
	"path/filepath"
	"testing"

	"github.com/theseus/theseus/e2e/internal/harness"
)

// inkIn counts the pixels of a picture that are strongly red, and those that are strongly blue.
func inkIn(t *testing.T, encoded []byte) (red, blue int) {
	t.Helper()
	picture, _, err := image.Decode(bytes.NewReader(encoded))
	harness.Check(t, err)
	const strong = 0x7000
	for y := range picture.Bounds().Dy() {
		for x := range picture.Bounds().Dx() {
			r, g, b, _ := picture.At(x, y).RGBA()
			if r > g+strong && r > b+strong {
				red++
			}
			if b > g+strong && b > r+strong {
				blue++
			}
		}
	}
	return red, blue
}

// The secret is the only thing that these pages paint in red.
func TestASecretIsCoveredInPictures(t *testing.T) {
	t.Parallel()
	const (
		secret = "Zq7-open-sesame"
		style  = `<style>::placeholder, * { color: red; font: bold 24px sans-serif } h1 { color: blue }</style>`
	)
	remote := harness.Serve(t, harness.Routes{"/": style + secret})
	site := harness.Serve(t, harness.Routes{
		"/": style + fmt.Sprintf(`<h1>Settings</h1><p>%[1]s<p>Zq7-<b>open</b>-sesame<p style="width:1px">%[1]s
			<p><input aria-label=Key><textarea>%[1]s</textarea><p id=host></p>
			<p><select style="appearance:none"><option>%[1]s</select><input placeholder=%[1]s>
			<iframe src=/framed style="border:8px solid"></iframe><iframe src=%[2]q></iframe>
			<iframe src=/framed style="scale:.6"></iframe><style>iframe { color: black }</style>
			<p style="position:fixed;right:0;top:0">%[1]s<p style="margin:1500px 0">%[1]s<h1>End</h1>
			<script>host.attachShadow({mode: 'closed'}).append(%[1]q)</script>`, secret, otherHost(remote)),
		"/framed": style + `<p style="margin:300px 0">` + secret + `<script>scrollTo(0, 280)</script>`,
		"/plain":  style + "Nothing secret",
	})
	for _, device := range []string{"", "phone"} {
		h := harness.New(t, "THESEUS_DEVICE="+device)
		h.Env = append(h.Env, "THESEUS_SECRETS_FILE="+h.WriteFile(".env", "KEY="+secret+"\n"))
		h.WriteProfile("site.yaml", "origins: ["+site.URL+"]\nsecrets: [{name: KEY, field: any}]\n")
		c := h.Connect()
		c.Start(site.URL, "never shown")
		c.Fill("Key", "{{secret:KEY}}")
		c.Call("press_key", harness.Args{"key": "Tab"})
		c.Click("Settings") // takes the caret, which is red, out of the fields
		for _, look := range []struct {
			scroll, fullPage bool
		}{{false, false}, {false, true}, {true, false}, {false, true}} {
			if look.scroll {
				c.Call("scroll", harness.Args{"direction": "down"})
			}
			picture := c.Try("screenshot", harness.Args{"full_page": look.fullPage}).Image
			if picture == nil {
				t.Fatalf("%q, %+v: there is no picture", device, look)
			}
			if red, blue := inkIn(t, picture.Data); red > 0 || blue == 0 && !look.scroll {
				t.Errorf("%q, %+v: %d red and %d blue pixels", device, look, red, blue)
			}
		}
		c.Call("navigate", harness.Args{"url": "/plain"})
		if red, _ := inkIn(t, c.Try("screenshot", nil).Image.Data); red == 0 {
			t.Errorf("%q: other text is covered too", device)
		}
		c.End()
	}
}

// The live view and a trace show the same film, and a trace keeps every frame.
func TestASecretIsCoveredInTheFilm(t *testing.T) {
	t.Parallel()
	const secret = "Zq7-open-sesame"
	site := harness.Serve(t, harness.Routes{"/": `<h1 style="color:blue">Settings</h1><h1 id=key style="color:red"></h1>
		<button onclick="key.append('` + secret + `')">Reveal</button>`})
	h := harness.New(t, "THESEUS_TRACE=1")
	h.Env = append(h.Env, "THESEUS_SECRETS_FILE="+h.WriteFile(".env", "KEY="+secret+"\n"))
	h.WriteProfile("site.yaml", "origins: ["+site.URL+"]\nsecrets: [KEY]\n")
	c := h.Connect()
	c.Start(site.URL, "never shown")
	harness.Match(t, c.Click("Reveal"), `\{\{secret:KEY\}\}`)
	c.Call("wait_for", harness.Args{"description": "a few frames", "ms": 500})
	archive, err := zip.OpenReader(filepath.Join(h.RunsDir, c.End().ID, "trace.zip"))
	harness.Check(t, err)
	defer archive.Close()
	names, err := fs.Glob(archive, "resources/*.jpeg")
	if err != nil || len(names) < 2 {
		t.Fatalf("the trace has the frames %v, %v", names, err)
	}
	for _, name := range names {
		frame, err := fs.ReadFile(archive, name)
		harness.Check(t, err)
		if red, _ := inkIn(t, frame); red > 0 {
			t.Errorf("%s has %d red pixels", name, red)
		}
	}
}
