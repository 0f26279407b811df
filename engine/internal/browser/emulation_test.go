package browser

import (
	"strings"
	"testing"

	"github.com/theseus/theseus/internal/page/device"
	"github.com/theseus/theseus/internal/wire"
)

func TestTheWindowAndTheScreen(t *testing.T) {
	for _, c := range []struct {
		device        string
		width, height int
		want          [4]int
	}{
		{"", 0, 0, [4]int{1280, 720, 1280, 720}},
		{"", 390, 844, [4]int{390, 844, 390, 844}},
		{"Phone", 0, 0, [4]int{412, 839, 412, 915}},
		{"phone", 500, 1000, [4]int{500, 1000, 500, 1000}},
	} {
		d, err := hardwareOf(wire.Setup{Width: c.width, Height: c.height, Emulation: wire.Emulation{Device: c.device}})
		if got := [4]int{d.Width, d.Height, d.ScreenWidth, d.ScreenHeight}; err != nil || got != c.want {
			t.Errorf("%+v gives %v, %v", c, got, err)
		}
	}
	_, err := hardwareOf(wire.Setup{Emulation: wire.Emulation{Device: "toaster"}})
	if err == nil || !strings.Contains(err.Error(), "tablet") {
		t.Errorf("an unknown device gives %v", err)
	}
}

func TestOnlyAPhoneCallsItselfMobile(t *testing.T) {
	const own = "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) HeadlessChrome/150.0.1.2 Safari/537.36"
	for form, want := range map[device.Form]string{
		device.Desktop: "(X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/150.0.0.0 Safari",
		device.Tablet:  "(Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/150.0.0.0 Safari",
		device.Phone:   "(Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/150.0.0.0 Mobile Safari",
	} {
		agent := userAgentOf(form, own, "150.0.1.2")
		if !strings.Contains(agent.UserAgent, want) || agent.UserAgentMetadata.Mobile != (form == device.Phone) {
			t.Errorf("form %d is %q, mobile %t", form, agent.UserAgent, agent.UserAgentMetadata.Mobile)
		}
	}
}
