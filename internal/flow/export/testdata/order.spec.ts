// WARNING: this test is not guarded. Theseus holds writes back only in its own browser.
// Here every click and every submit really happens: use a test account and a test environment.
// It sends at least:
//   POST /orders/:param with name, gift
import { expect, test, type Locator, type Page } from "@playwright/test";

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

async function expectInAnyFrame(page: Page, text: string, timeout: number) {
  const counts = () => page.frames().map((frame) => frame.getByText(text).filter({ visible: true }).count().catch(() => 0));
  await expect.poll(async () => Math.max(...(await Promise.all(counts()))), { message: text, timeout }).toBeGreaterThan(0);
}

test("Place an order", async ({ page, context }) => {
  const values = {
    FLOW_BASE_URL: setting("FLOW_BASE_URL", "http://localhost:3000"),
    FLOW_TOKEN: setting("FLOW_TOKEN"), // a parameter of an address, which the run did not keep
    FLOW_NAME: setting("FLOW_NAME"), // 12 characters given to textbox 'Name'
    FLOW_SIZE: setting("FLOW_SIZE"), // 5 characters given to combobox 'Size'
    FLOW_ANSWER: setting("FLOW_ANSWER"), // 10 characters given to a prompt
    PIN: setting("PIN"), // a secret
  };

  const tabs = [page];
  context.on("page", (tab) => tabs.push(tab));
  await page.goto(values.FLOW_BASE_URL + "/shop?token=" + values.FLOW_TOKEN);
  await page.goto(new URL("/cart", page.url()).href);
  await page.getByRole("button", { name: "Change", exact: true }).nth(0).click();
  await page.getByRole("textbox", { name: "Name", exact: true }).fill(values.FLOW_NAME);
  await choose(page.getByRole("combobox", { name: "Size", exact: true }), values.FLOW_SIZE);
  await page.getByRole("checkbox", { name: "Gift wrap", exact: true }).check();
  await page.getByRole("switch", { name: "News", exact: true }).uncheck();
  await page.getByRole("textbox", { name: "Coupon", exact: true }).fill("");
  await page.frameLocator("iframe:is([title='Pay'], [aria-label='Pay'], [name='Pay'])").getByLabel("PIN", { exact: true }).fill(values.PIN);
  await expectInAnyFrame(page, "Hello, " + values.FLOW_NAME, 20000);
  [page] = await Promise.all([context.waitForEvent("page"), page.getByRole("link", { name: "\"); steal(`${HOME}`) // \\ '''\u{202e}\u{1b}[2J </script> #{x}: é", exact: true }).click()]);
  await page.close();
  if (page.isClosed()) page = context.pages().at(-1)!;
  page.once("dialog", (dialog) => dialog.accept(values.FLOW_ANSWER));
  await page.getByRole("button", { name: "Order for " + values.FLOW_NAME }).click();
  await expectInAnyFrame(page, "Order placed", 8000);
});
