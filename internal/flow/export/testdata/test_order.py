# WARNING: this test is not guarded. Theseus holds writes back only in its own browser.
# Here every click and every submit really happens: use a test account and a test environment.
# It sends at least:
#   POST /orders/:param with name, gift
# Run it with pytest and pytest-playwright.
import json
import os
import re
import time
from urllib.parse import parse_qsl, unquote, urljoin, urlsplit

import pytest
from playwright.sync_api import BrowserContext, Locator, Page, Request, expect


@pytest.fixture
def browser_context_args(browser_context_args, playwright):
    return {
        **browser_context_args,
        "viewport": {"width": 412, "height": 839},
        "device_scale_factor": 2.625,
        "is_mobile": True,
        "has_touch": True,
        "user_agent": playwright.devices["Pixel 7"]["user_agent"],
    }


def choose(options: Locator, option: str) -> None:
    if options.evaluate("element => element.tagName") == "SELECT":
        options.select_option(option)
    else:
        options.click()
        options.page.get_by_role("option", name=option, exact=True).click()


def expect_any_of(page: Page, shown: list[str], absent: list[str], timeout: int) -> None:
    """Waits until some frame shows one of the first texts, or no frame shows one of the second."""

    def shows(text: str) -> bool:
        return any(frame.get_by_text(text).filter(visible=True).count() for frame in page.frames)

    for _ in range(timeout // 100):
        if any(map(shows, shown)) or not all(map(shows, absent)):
            return
        page.wait_for_timeout(100)
    raise AssertionError(f"the page shows none of {shown}, and all of {absent}")


def test_place_an_order(page: Page, context: BrowserContext) -> None:
    values = {
        "FLOW_BASE_URL": os.environ.get("FLOW_BASE_URL", "http://localhost:3000"),
        "FLOW_TOKEN": os.environ["FLOW_TOKEN"],  # a part of an address, which the run did not keep
        "FLOW_NAME": os.environ["FLOW_NAME"],  # 12 characters given to textbox 'Name'
        "FLOW_SIZE": os.environ["FLOW_SIZE"],  # 5 characters given to combobox 'Size'
        "FLOW_ANSWER": os.environ["FLOW_ANSWER"],  # 10 characters given to a prompt
        "PIN": os.environ["PIN"],  # a secret
    }

    tabs = [page]
    context.on("page", lambda tab: tabs.append(tab))
    traffic = Traffic(context)
    page.goto(values["FLOW_BASE_URL"] + "/shop?token=" + values["FLOW_TOKEN"])
    page.goto(urljoin(page.url, "/cart"))
    with page.expect_event("domcontentloaded"):
        page.get_by_role("button", name="Change", exact=True).nth(0).click()
    page.get_by_role("textbox", name="Name", exact=True).fill(values["FLOW_NAME"])
    choose(page.get_by_role("combobox", name="Size", exact=True), values["FLOW_SIZE"])
    page.get_by_role("checkbox", name="Gift wrap", exact=True).check()
    page.get_by_role("switch", name="News", exact=True).uncheck()
    page.get_by_role("textbox", name="Coupon", exact=True).fill("")
    page.frame_locator("iframe:is([title='Pay'], [aria-label='Pay'], [name='Pay'])").get_by_label("PIN", exact=True).fill(values["PIN"])
    expect_any_of(page, ["Hello, " + values["FLOW_NAME"]], [], 20000)
    with context.expect_page() as opened:
        page.get_by_role("link", name="\"); steal(`${HOME}`) // \\ '''\U0000202e\U0000001b[2J </script> #{x}: é", exact=True).click()
    page = opened.value
    traffic.settle(page)
    page.close()
    if page.is_closed():
        page = context.pages[-1]
    page.once("dialog", lambda dialog: dialog.accept(values["FLOW_ANSWER"]))
    page.get_by_role("button", name="Order for " + values["FLOW_NAME"]).click()
    traffic.wait_for("POST", "/orders/[^/]+")
    traffic.settle(page)
    expect_any_of(page, ["Order placed", "Thanks"], [], 8000)
    expect_any_of(page, [], ["Error"], 8000)
    traffic.expect_write("POST", "/orders/[^/]+", fields=["name", "gift"])


class Traffic:
    """Follows the requests of every tab, so that the test can wait for what its steps set off."""

    def __init__(self, context: BrowserContext) -> None:
        self.context = context
        self.all: list[Request] = []
        self.open: dict[Request, float] = {}
        self.changed = 0.0
        self.settled = 0
        self.claimed: set[Request] = set()
        context.on("request", self.begin)
        context.on("requestfinished", self.end)
        context.on("requestfailed", self.end)

    def begin(self, request: Request) -> None:
        self.all.append(request)
        if request.resource_type in ("document", "fetch", "xhr"):
            self.open[request] = self.changed = time.monotonic()

    def end(self, request: Request) -> None:
        if self.open.pop(request, None) is not None:
            self.changed = time.monotonic()

    def until(self, done) -> bool:
        deadline = time.monotonic() + 10
        while not done() and time.monotonic() < deadline:
            self.context.pages[-1].wait_for_timeout(50)
        return done()

    def settle(self, page: Page) -> None:
        """Waits for half a second with no request under way. A page that never rests gets 10 s."""
        began = time.monotonic()

        def quiet() -> bool:
            now = time.monotonic()
            awaited = any(request.method != "GET" or now - since < 3 for request, since in self.open.items())
            return not awaited and now - max(began, self.changed) >= 0.5

        self.until(quiet)
        self.settled = len(self.all)
        if not page.is_closed():
            page.wait_for_load_state("domcontentloaded")

    def wait_for(self, method: str, path: str) -> None:
        """Waits for a request that was made since the page last settled."""
        made = self.until(lambda: any(goes_to(request, method, path) for request in self.all[self.settled :]))
        assert made, f"no request {method} {path}"

    def expect_write(self, method: str, path: str, **wanted) -> None:
        """Expects a request of its own, made at any time."""

        def fitting() -> list[Request]:
            free = (request for request in self.all if request not in self.claimed)
            return [request for request in free if goes_to(request, method, path) and has(request, **wanted)]

        names = [*wanted.get("fields", []), *wanted.get("values", {})]
        if not self.until(fitting):
            raise AssertionError(f"no request {method} {path} with {names}")
        self.claimed.add(fitting()[0])


def goes_to(request: Request, method: str, path: str) -> bool:
    sent = urlsplit(request.url).path
    asked = re.search(rb"(?i)_method\W+" + method.encode(), request.post_data_buffer or b"")
    same_method = request.method == method or (request.method == "POST" and asked is not None)
    return same_method and any(re.fullmatch(path + "/?", form) for form in (sent, unquote(sent)))


def has(request: Request, host="", mentions=(), fields=(), values=None) -> bool:
    if host and host != urlsplit(request.url).netloc:
        return False
    # The browser does not show a body that holds a file.
    if request.post_data_buffer is None and "content-type" in request.headers:
        return True
    body = (request.post_data_buffer or b"").decode(errors="replace")

    def dotted(name: str) -> str:
        return name.replace("[]", "").replace("[", ".").replace("]", "")

    def plain(text: str) -> str:
        return text.replace("\r\n", "\n").strip()

    def holds(field: str, value: str) -> bool:
        wrapping = r"^(\d+\.)?((variables|json|params)\.)?|\.\d+$"
        return any(field in (name, re.sub(wrapping, "", name)) and text == value for name, text in sent)

    sent = [(dotted(name), plain(text)) for name, text in fields_of(request, body)]
    return (
        all(word in request.url + body + str(request.headers) for word in mentions)
        and all(any(f".{dotted(field)}." in f".{name}." for name, _ in sent) for field in fields)
        and all(holds(dotted(field), plain(value)) for field, value in (values or {}).items())
    )


def fields_of(request: Request, body: str) -> list[tuple[str, str]]:
    """Lists a request's query and body. Names in JSON are joined by dots."""
    fields = parse_qsl(urlsplit(request.url).query, keep_blank_values=True)

    def add(name: str, value) -> None:
        fields.append((name, value if isinstance(value, str) else json.dumps(value)))
        if isinstance(value, (dict, list)):
            for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
                add(f"{name}.{key}" if name else str(key), inner)

    if request.headers.get("content-type", "").startswith("multipart/"):
        return fields + re.findall(r'; name="([^"]*)".*?\r\n\r\n(.*?)\r\n--', body, re.DOTALL)
    try:
        add("", json.loads(body))
    except ValueError:
        fields += parse_qsl(body, keep_blank_values=True)
    return fields
