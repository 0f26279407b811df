# WARNING: this test is not guarded. Theseus holds writes back only in its own browser.
# Here every click and every submit really happens: use a test account and a test environment.
# It sends at least:
#   POST /orders/:param with name, gift
# Run it with pytest and pytest-playwright.
import os
from urllib.parse import urljoin

from playwright.sync_api import BrowserContext, Locator, Page, expect


def choose(options: Locator, option: str) -> None:
    if options.evaluate("element => element.tagName") == "SELECT":
        options.select_option(option)
    else:
        options.click()
        options.page.get_by_role("option", name=option, exact=True).click()


def expect_in_any_frame(page: Page, text: str, timeout: int) -> None:
    for _ in range(timeout // 100):
        if any(frame.get_by_text(text).filter(visible=True).count() for frame in page.frames):
            return
        page.wait_for_timeout(100)
    raise AssertionError(f"no frame shows {text!r}")


def test_place_an_order(page: Page, context: BrowserContext) -> None:
    values = {
        "FLOW_BASE_URL": os.environ.get("FLOW_BASE_URL", "http://localhost:3000"),
        "FLOW_TOKEN": os.environ["FLOW_TOKEN"],  # a parameter of an address, which the run did not keep
        "FLOW_NAME": os.environ["FLOW_NAME"],  # 12 characters given to textbox 'Name'
        "FLOW_SIZE": os.environ["FLOW_SIZE"],  # 5 characters given to combobox 'Size'
        "FLOW_ANSWER": os.environ["FLOW_ANSWER"],  # 10 characters given to a prompt
        "PIN": os.environ["PIN"],  # a secret
    }

    tabs = [page]
    context.on("page", lambda tab: tabs.append(tab))
    page.goto(values["FLOW_BASE_URL"] + "/shop?token=" + values["FLOW_TOKEN"])
    page.goto(urljoin(page.url, "/cart"))
    page.get_by_role("button", name="Change", exact=True).nth(0).click()
    page.get_by_role("textbox", name="Name", exact=True).fill(values["FLOW_NAME"])
    choose(page.get_by_role("combobox", name="Size", exact=True), values["FLOW_SIZE"])
    page.get_by_role("checkbox", name="Gift wrap", exact=True).check()
    page.get_by_role("switch", name="News", exact=True).uncheck()
    page.get_by_role("textbox", name="Coupon", exact=True).fill("")
    page.frame_locator("iframe:is([title='Pay'], [aria-label='Pay'], [name='Pay'])").get_by_label("PIN", exact=True).fill(values["PIN"])
    expect_in_any_frame(page, "Hello, " + values["FLOW_NAME"], 20000)
    with context.expect_page() as opened:
        page.get_by_role("link", name="\"); steal(`${HOME}`) // \\ '''\U0000202e\U0000001b[2J </script> #{x}: é", exact=True).click()
    page = opened.value
    page.close()
    if page.is_closed():
        page = context.pages[-1]
    page.once("dialog", lambda dialog: dialog.accept(values["FLOW_ANSWER"]))
    page.get_by_role("button", name="Order for " + values["FLOW_NAME"]).click()
    expect_in_any_frame(page, "Order placed", 8000)
