// Package device names the kinds of hardware that a browser can pass for.
package device

import (
	"fmt"
	"strings"
)

// A Device is what a page can tell of the hardware that shows it. Sizes are in CSS pixels.
type Device struct {
	Name string
	// Width and Height are the window's, which is the part of the screen that shows the page.
	Width, Height             int
	ScreenWidth, ScreenHeight int
	PixelRatio                float64
	// Form is [Desktop], [Phone] or [Tablet]. The last two have a touch screen and run Android.
	Form Form
}

// A Form is a class of devices that sites tell apart.
type Form int

// The forms of a [Device].
const (
	Desktop Form = iota
	Phone
	Tablet
)

var presets = []Device{
	{"desktop", 1280, 720, 1920, 1080, 1, Desktop},
	{"laptop", 1440, 790, 1440, 900, 2, Desktop},
	{"phone", 412, 839, 412, 915, 2.625, Phone},
	{"phone-small", 360, 640, 360, 720, 2, Phone},
	{"phone-landscape", 863, 360, 915, 412, 2.625, Phone},
	{"tablet", 800, 1200, 800, 1280, 2, Tablet},
	{"tablet-landscape", 1280, 720, 1280, 800, 2, Tablet},
}

// Names lists the presets.
func Names() []string {
	names := make([]string, len(presets))
	for i, preset := range presets {
		names[i] = preset.Name
	}
	return names
}

// Named returns a preset, whatever the case of its name. The error lists those there are.
func Named(name string) (Device, error) {
	for _, preset := range presets {
		if strings.EqualFold(preset.Name, strings.TrimSpace(name)) {
			return preset, nil
		}
	}
	return Device{}, fmt.Errorf("there is no device %.40q; use one of %s", name, strings.Join(Names(), ", "))
}
