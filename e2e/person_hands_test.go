package e2e

import (
	"fmt"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/theseus/theseus/e2e/internal/harness"
)

// stacked is a page whose nth control is at [personTab.clickRow] n. It reports to /ready/NAME once it is painted.
func stacked(name, body string) string {
	return `<style>body { margin: 0 } input:not([type=hidden]), select, button, iframe {
		display: block; box-sizing: border-box; width: 300px; height: 50px; margin: 0; border: 0; padding: 0 }
		option { height: 16px; min-height: 0; padding: 0 }</style>` + body + `<script>
		onload = () => requestAnimationFrame(() => requestAnimationFrame(() => fetch('/ready/` + name + `')))</script>`
}

func awaitRequest(t *testing.T, site *harness.Site, prefix string) {
	t.Helper()
	defer func() {
		if t.Failed() {
			t.Logf("the site saw %q", site.Log())
		}
	}()
	harness.Eventually(t, prefix, func() bool { return site.Saw(prefix) })
}

// openView opens the link that a command printed, and waits for the first picture.
func openView(t *testing.T, command *harness.Process) (tab *personTab, link string) {
	t.Helper()
	link = command.AwaitOutput(`(http://127\S+token=\w+)\n`)[1]
	tab = startPersonBrowser(t, "about:blank")
	tab.enterView(link)
	return tab, link
}

func (p *personTab) enterView(link string) {
	p.t.Helper()
	p.await(fmt.Sprintf("location.href !== 'about:blank' || (location = %q)", link))
	p.await("document.getElementById('screen').naturalWidth")
}

// clickRow clicks the nth control of a stacked page, on the view's screen.
func (p *personTab) clickRow(n int) {
	p.t.Helper()
	p.clickPage(150, 50*n-25, 0)
}

// clickPage clicks a point of the session's page, with the keys held that modifiers has as DevTools' bits.
func (p *personTab) clickPage(x, y int, modifiers int64) {
	p.t.Helper()
	point, err := chromedp.Run(p.ctx, chromedp.Evaluate[[2]float64](fmt.Sprintf(`((screen) => {
		const box = screen.getBoundingClientRect(), scale = box.width / screen.naturalWidth;
		return [box.left + %d * scale, box.top + %d * scale];
	})(document.getElementById('screen'))`, x, y)))
	harness.Check(p.t, err)
	event := input.DispatchMouseEventParams{X: point[0], Y: point[1], Modifiers: modifiers}
	for _, event.Type = range []input.DispatchMouseEventType{
		input.DispatchMouseEventTypeMouseMoved,
		input.DispatchMouseEventTypeMousePressed,
		input.DispatchMouseEventTypeMouseReleased,
	} {
		_, err := chromedp.Call(p.ctx, input.DispatchMouseEvent, event)
		harness.Check(p.t, err)
		event.Button, event.ClickCount = input.MouseButtonLeft, 1
	}
}

// typeText presses a key for each character, with the key events of a real keyboard.
func (p *personTab) typeText(text string) {
	p.t.Helper()
	for _, char := range text {
		down := *kb.Encode(char)[0]
		for _, kind := range []input.DispatchKeyEventType{kb.KeyRawDown, kb.KeyUp} {
			down.Type = kind
			_, err := chromedp.Call(p.ctx, input.DispatchKeyEvent, down)
			harness.Check(p.t, err)
		}
	}
}

func (p *personTab) paste(text string) {
	p.t.Helper()
	p.await(fmt.Sprintf(`((clipboardData) => {
		clipboardData.setData('text/plain', %q);
		return !document.activeElement.dispatchEvent(new ClipboardEvent('paste', { clipboardData, cancelable: true }));
	})(new DataTransfer())`, text))
}

// enter types into one of the view's own fields, in place of what it holds, and presses Enter.
func (p *personTab) enter(selector, text string) {
	p.t.Helper()
	p.await(fmt.Sprintf(`((field) => (field.focus(), field.value = %q, document.activeElement === field))(
		document.querySelector(%q))`, text, selector))
	p.do(chromedp.KeyEvent(kb.Enter))
}

// pick chooses a value in the stand-in for a picker.
func (p *personTab) pick(kind, value string) {
	p.t.Helper()
	p.await(fmt.Sprintf(`((picker) => !picker.hidden && picker.type === %q &&
		(picker.value = %q, picker.dispatchEvent(new Event('change')),
		picker.dispatchEvent(new KeyboardEvent('keydown', { key: 'Enter' }))))(
		document.getElementById('picker'))`, kind, value))
	p.await("document.getElementById('picker').hidden && !document.querySelector('#picker:open')")
}

// awaitShown waits until the view's element with this id is shown, or hidden.
func (p *personTab) awaitShown(id string, shown bool) {
	p.t.Helper()
	p.await(fmt.Sprintf("document.getElementById(%q).checkVisibility() === %t", id, shown))
}

// checkOnAPhone fails unless the view fits 360 pixels, with all its buttons in reach.
func (p *personTab) checkOnAPhone() {
	p.t.Helper()
	p.do(chromedp.EmulateViewport(360, 740))
	p.await(`innerWidth === 360 && document.documentElement.scrollWidth <= 360 &&
		[...document.querySelectorAll('button, .badge')].every((part) => part.getBoundingClientRect().right <= 360)`)
	p.do(chromedp.EmulateViewport(1440, 900))
}

func (p *personTab) click(selector string) {
	p.t.Helper()
	p.do(chromedp.Click(chromedp.CSS(selector)))
}

// chooseSecond picks the second option from the stand-in for a select's list.
func (p *personTab) chooseSecond() {
	p.t.Helper()
	p.await("document.activeElement.id === 'menu'")
	p.click("#menu option:nth-child(2)")
}
