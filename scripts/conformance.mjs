// Run by scripts/conformance, in a scratch folder.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { text as readBody } from 'node:stream/consumers';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';

/** Starts theseus and resolves to the address that it prints. */
function start(args, env) {
  const child = spawn(process.argv[2], args, { env: { ...process.env, THESEUS_RUNS_DIR: 'runs', ...env } });
  process.on('exit', () => child.kill());
  return new Promise((resolve, reject) => {
    child.on('exit', () => reject(new Error(`theseus ${args[0]} exited`)));
    for (const stream of [child.stdout, child.stderr]) {
      stream.on('data', (data) => /http:\/\/\S+/.test(data) && resolve(/http:\/\/\S+/.exec(data)[0]));
    }
  });
}

const bearer = (user) => `Bearer a-long-enough-token-${user}`;
fs.writeFileSync('tokens', 'one a-long-enough-token-one\ntwo a-long-enough-token-two\n', { mode: 0o600 });
const shop = await start(['demo', '--serve', '127.0.0.1:0']);
const endpoint = await start(['mcp', '--http', '127.0.0.1:0', '--tokens', 'tokens', '--drain', '0s'], { THESEUS_START_ALLOW: `${shop}/**` });

async function connect(user, sessionId) {
  const client = new Client({ name: user, version: '1' });
  const transport = new StreamableHTTPClientTransport(new URL(endpoint), { sessionId, requestInit: { headers: { Authorization: bearer(user) } } });
  await client.connect(transport);
  const call = async (name, args) => {
    const result = await client.callTool({ name, arguments: args });
    const { text } = result.content.at(-1);
    assert.ok(!result.isError, text);
    return text;
  };
  return { client, call, id: transport.sessionId };
}

const startArgs = { start_url: `${shop}/checkout`, success_criterion: "the page shows 'Order placed'" };

async function order(user, other) {
  const me = await connect(user);
  await me.call('session_start', startArgs);
  await assert.rejects((await connect(other, me.id)).call('read_page'), /session not found/);
  await me.call('fill', { fields: [{ label: 'Name', value: user }, { label: 'Email', value: 'buyer@example.com' }] });
  await me.call('click', { target: 'Place order' });
  const screenshot = /theseus:\S+\.(png|jpg)/.exec(await me.call('screenshot'))[0];
  await me.call('assert_state');
  const summary = /theseus:\S+/.exec(await me.call('session_end'))[0] + 'summary.json';
  const { outcome, user: owner } = JSON.parse((await me.client.readResource({ uri: summary })).contents[0].text);
  assert.deepEqual([outcome, owner], ['passed', user]);
  await assert.rejects((await connect(other)).client.readResource({ uri: summary }), /not found/i);
  return { summary, screenshot };
}

const [files] = await Promise.all([order('one', 'two'), order('two', 'one')]);
console.log("ok   two users at once, neither reaching the other's session or files");

// The suite sends no token and asks for fixtures by name. This relay adds the one, and
// points the others at real tools and files.
const fixtures = {
  test_simple_text: 'session_status',
  test_error_handling: 'read_page',
  test_image_content: 'screenshot',
  'test://static-text': files.summary,
  'test://static-binary': files.screenshot,
};
const relay = http.createServer(async (request, response) => {
  const headers = { ...request.headers, authorization: bearer('one') };
  delete headers['content-length'];
  const body = await readBody(request);
  if (body.includes('test_image_content')) await (await connect('one', headers['mcp-session-id'])).call('session_start', startArgs);
  const onward = http.request(endpoint, { method: request.method, headers }, (answer) => {
    response.writeHead(answer.statusCode, answer.headers).flushHeaders();
    answer.pipe(response);
  });
  onward.on('error', () => response.destroy());
  response.on('close', () => onward.destroy());
  onward.end(body.replace(/test[_:][\w/-]+/, (name) => fixtures[name] ?? name));
});
await once(relay.listen(0, '127.0.0.1'), 'listening');

let failures = 0;
for (const scenario of [
  'server-initialize', 'ping', 'tools-list', 'tools-call-simple-text', 'tools-call-error', 'tools-call-image',
  'resources-list', 'resources-read-text', 'resources-read-binary', 'server-sse-multiple-streams', 'dns-rebinding-protection',
]) {
  const url = `http://127.0.0.1:${relay.address().port}/mcp`;
  const suite = spawn('node_modules/.bin/conformance', ['server', '--url', url, '--scenario', scenario]);
  const [output, errors, [status]] = await Promise.all([readBody(suite.stdout), readBody(suite.stderr), once(suite, 'exit')]);
  console.log(status === 0 ? `ok   ${scenario}` : `FAIL ${scenario}\n${output}${errors}`);
  if (status !== 0) failures++;
}
process.exit(failures ? 1 : 0);
