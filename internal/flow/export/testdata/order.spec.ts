// WARNING: this test is not guarded. Theseus holds writes back only in its own browser.
// Here every click and every submit really happens: use a test account and a test environment.
// It sends at least:
//   POST /orders/:param with name, gift
import querystring from "node:querystring";
import { devices, expect, test, type BrowserContext, type Locator, type Page, type Request } from "@playwright/test";

test.use({
  viewport: { width: 412, height: 839 },
  deviceScaleFactor: 2.625,
  isMobile: true,
  hasTouch: true,
  userAgent: devices["Pixel 7"].userAgent,
});

function setting(name: string, byDefault?: string): string {
  const value = process.env[name] ?? byDefault;
  if (value === undefined) throw new Error(`Set the environment variable ${name}`);
  return value;
}

async function choose(list: Locator, option: string) {
  if (await list.evaluate((element) => element.tagName === "SELECT")) return list.selectOption(option);
  await list.click();
  return list.page().getByRole("option", { name: option, exact: true }).click();
}

// Waits until some frame shows one of the first texts, or no frame shows one of the second.
async function expectAnyOf(page: Page, shown: string[], absent: string[], timeout: number) {
  const shows = async (text: string) => {
    const counts = page.frames().map((frame) => frame.getByText(text).filter({ visible: true }).count().catch(() => 0));
    return (await Promise.all(counts)).some((count) => count > 0);
  };
  const met = async () =>
    (await Promise.all(shown.map(shows))).includes(true) || (await Promise.all(absent.map(shows))).includes(false);
  await expect.poll(met, { message: [...shown, ...absent].join(", "), timeout }).toBe(true);
}

test("Place an order", async ({ page, context }) => {
  const values = {
    FLOW_BASE_URL: setting("FLOW_BASE_URL", "http://localhost:3000"),
    FLOW_TOKEN: setting("FLOW_TOKEN"), // a part of an address, which the run did not keep
    FLOW_NAME: setting("FLOW_NAME"), // 12 characters given to textbox 'Name'
    FLOW_SIZE: setting("FLOW_SIZE"), // 5 characters given to combobox 'Size'
    FLOW_ANSWER: setting("FLOW_ANSWER"), // 10 characters given to a prompt
    PIN: setting("PIN"), // a secret
  };

  const tabs = [page];
  context.on("page", (tab) => tabs.push(tab));
  const traffic = new Traffic(context);
  await page.goto(values.FLOW_BASE_URL + "/shop?token=" + values.FLOW_TOKEN);
  await page.goto(new URL("/cart", page.url()).href);
  await Promise.all([page.waitForEvent("domcontentloaded"), page.getByRole("button", { name: "Change", exact: true }).nth(0).click()]);
  await page.getByRole("textbox", { name: "Name", exact: true }).fill(values.FLOW_NAME);
  await choose(page.getByRole("combobox", { name: "Size", exact: true }), values.FLOW_SIZE);
  await page.getByRole("checkbox", { name: "Gift wrap", exact: true }).check();
  await page.getByRole("switch", { name: "News", exact: true }).uncheck();
  await page.getByRole("textbox", { name: "Coupon", exact: true }).fill("");
  await page.frameLocator("iframe:is([title='Pay'], [aria-label='Pay'], [name='Pay'])").getByLabel("PIN", { exact: true }).fill(values.PIN);
  await expectAnyOf(page, ["Hello, " + values.FLOW_NAME], [], 20000);
  [page] = await Promise.all([context.waitForEvent("page"), page.getByRole("link", { name: "\"); steal(`${HOME}`) // \\ '''\u{202e}\u{1b}[2J </script> #{x}: é", exact: true }).click()]);
  await traffic.settle(page);
  await page.close();
  if (page.isClosed()) page = context.pages().at(-1)!;
  page.once("dialog", (dialog) => dialog.accept(values.FLOW_ANSWER));
  await page.getByRole("button", { name: "Order for " + values.FLOW_NAME }).click();
  await traffic.waitFor("POST", "/orders/[^/]+");
  await traffic.settle(page);
  await expectAnyOf(page, ["Order placed", "Thanks"], [], 8000);
  await expectAnyOf(page, [], ["Error"], 8000);
  await traffic.expectWrite("POST", "/orders/[^/]+", { fields: ["name", "gift"] });
});

// Follows the requests of every tab, so that the test can wait for what its steps set off.
class Traffic {
  private all: Request[] = [];
  private open = new Map<Request, number>();
  private changed = 0;
  private settled = 0;
  private claimed = new Set<Request>();

  constructor(context: BrowserContext) {
    context.on("request", (request) => {
      this.all.push(request);
      if (["document", "fetch", "xhr"].includes(request.resourceType())) {
        this.changed = Date.now();
        this.open.set(request, this.changed);
      }
    });
    const end = (request: Request) => {
      if (this.open.delete(request)) this.changed = Date.now();
    };
    context.on("requestfinished", end);
    context.on("requestfailed", end);
  }

  // Waits for half a second with no request under way. A page that never rests gets 10 s.
  async settle(page: Page) {
    const began = Date.now();
    const awaited = ([request, since]: [Request, number]) => request.method() !== "GET" || Date.now() - since < 3000;
    const busy = () => [...this.open].some(awaited) || Date.now() - Math.max(began, this.changed) < 500;
    while (busy() && Date.now() - began < 10_000) await new Promise((resolve) => setTimeout(resolve, 50));
    this.settled = this.all.length;
    if (!page.isClosed()) await page.waitForLoadState("domcontentloaded");
  }

  // Waits for a request that was made since the page last settled.
  async waitFor(method: string, path: string) {
    const made = () => this.all.slice(this.settled).some((request) => goesTo(request, method, path));
    await expect.poll(made, { message: `a request ${method} ${path}`, timeout: 10_000 }).toBe(true);
  }

  // Expects a request of its own, made at any time.
  async expectWrite(method: string, path: string, wanted: Wanted = {}) {
    const fits = (request: Request) => !this.claimed.has(request) && goesTo(request, method, path) && has(request, wanted);
    const message = `a request ${method} ${path} with ${[...(wanted.fields ?? []), ...Object.keys(wanted.values ?? {})]}`;
    await expect.poll(() => this.all.some(fits), { message, timeout: 10_000 }).toBe(true);
    this.claimed.add(this.all.find(fits)!);
  }
}

function goesTo(request: Request, method: string, path: string): boolean {
  const { pathname } = new URL(request.url());
  const pattern = new RegExp(`^${path}/?$`);
  const asked = request.method() === "POST" && new RegExp(`_method\\W+${method}`, "i").test(request.postData() ?? "");
  const sameMethod = request.method() === method || asked;
  return sameMethod && (pattern.test(pathname) || pattern.test(querystring.unescape(pathname)));
}

type Wanted = { host?: string; mentions?: string[]; fields?: string[]; values?: Record<string, string> };

function has(request: Request, { host, mentions = [], fields = [], values = {} }: Wanted): boolean {
  if (host && host !== new URL(request.url()).host) return false;
  // The browser does not show a body that holds a file.
  if (request.postData() === null && request.headers()["content-type"]) return true;
  const whole = request.url() + request.postData() + JSON.stringify(request.headers());
  const dotted = (name: string) => name.replaceAll("[]", "").replaceAll("[", ".").replaceAll("]", "");
  const plain = (text: string) => text.replaceAll("\r\n", "\n").normalize().trim();
  const sent = fieldsOf(request).map(([name, text]) => [dotted(name), plain(text)]);
  const names = (name: string) => [name, name.replace(/^(\d+\.)?((variables|json|params)\.)?|\.\d+$/g, "")];
  return (
    mentions.every((word) => whole.includes(word)) &&
    fields.every((field) => sent.some(([name]) => `.${name}.`.includes(`.${dotted(field)}.`))) &&
    Object.entries(values).every(([field, value]) =>
      sent.some(([name, text]) => names(name).includes(dotted(field)) && text === plain(value)),
    )
  );
}

// Lists a request's query and body. Names in JSON are joined by dots.
function fieldsOf(request: Request): [string, string][] {
  const fields = [...new URL(request.url()).searchParams];
  const add = (name: string, value: unknown) => {
    fields.push([name, typeof value === "string" ? value : JSON.stringify(value)]);
    if (typeof value !== "object" || value === null) return;
    for (const [key, inner] of Object.entries(value)) add(name ? `${name}.${key}` : key, inner);
  };
  const body = request.postData() ?? "";
  if (request.headers()["content-type"]?.startsWith("multipart/")) {
    for (const [, name, text] of body.matchAll(/; name="([^"]*)".*?\r\n\r\n(.*?)\r\n--/gs)) add(name, text);
    return fields;
  }
  try {
    add("", JSON.parse(body));
  } catch {
    fields.push(...new URLSearchParams(body));
  }
  return fields;
}
