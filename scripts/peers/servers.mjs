// How each server is started, and its words for the same five things. Each entry returns a tool and its arguments.
// `control` matches a control of this name in the server's listing, and captures what the server calls it by.
const { THESEUS, CHROMIUM } = process.env;
const installed = (path) => `${import.meta.dirname}/node_modules/${path}`;

export const servers = {
  'Theseus': {
    command: [THESEUS, 'mcp'],
    env: (scratch) => ({ THESEUS_RUNS_DIR: `${scratch}/runs`, THESEUS_PROFILES_DIR: scratch }),
    control: (name) => `\\[(\\d+)\\] \\w+ '${name}'`,
    begin: (url) => ['session_start', { start_url: url, success_criterion: "the page shows 'Finished'" }],
    open: (url) => ['navigate', { url }],
    read: () => ['read_page', {}],
    click: (index) => ['click_index', { index: Number(index) }],
    fill: (index, value) => ['fill', { index: Number(index), value }],
    await: (text) => ['wait_for', { description: `'${text}'` }],
  },
  'Playwright MCP': {
    command: [installed('.bin/playwright-mcp'), '--executable-path', CHROMIUM, '--headless', '--isolated', '--no-sandbox'],
    control: (name) => `(?:link|textbox|button) "${name}"[^\\n]*\\[ref=(\\w+)`,
    open: (url) => ['browser_navigate', { url }],
    read: () => ['browser_snapshot', {}],
    click: (target) => ['browser_click', { target }],
    fill: (target, text) => ['browser_type', { target, text }],
    await: (text) => ['browser_wait_for', { text }],
  },
  'Chrome DevTools MCP': {
    command: [
      installed('.bin/chrome-devtools-mcp'), '--executable-path', CHROMIUM, '--headless', '--isolated',
      '--chrome-arg=--no-sandbox', '--no-page-id-routing', '--no-performance-crux', '--no-usage-statistics',
    ],
    env: () => ({ CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: '1' }),
    control: (name) => `uid=(\\w+) (?:link|textbox|button) "${name}\\s*"`,
    open: (url) => ['navigate_page', { url }],
    read: () => ['take_snapshot', {}],
    click: (uid) => ['click', { uid }],
    fill: (uid, value) => ['fill', { uid, value }],
    await: (text) => ['wait_for', { text: [text] }],
  },
  'agent-browser': {
    command: [installed(`agent-browser/bin/agent-browser-linux-${process.arch}`), 'mcp'],
    env: () => ({
      AGENT_BROWSER_EXECUTABLE_PATH: CHROMIUM, AGENT_BROWSER_ARGS: '--no-sandbox', AGENT_BROWSER_IDLE_TIMEOUT_MS: '20000',
    }),
    control: (name) => `(?:link|textbox|button) "${name}\\s*"[^\\n]*ref=(\\w+)`,
    open: (url) => ['agent_browser_open', { url }],
    read: () => ['agent_browser_snapshot', {}],
    click: (ref) => ['agent_browser_click', { selector: `@${ref}` }],
    fill: (ref, text) => ['agent_browser_fill', { selector: `@${ref}`, text }],
    await: (text) => ['agent_browser_wait_for_text', { text }],
    // Its browser belongs to a daemon, which would outlive the connection.
    end: () => ['agent_browser_close', {}],
  },
};
