// Run by scripts/compare. The servers take turns in each round, so that a slow moment of the machine falls on all.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import os from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { countTokens } from 'gpt-tokenizer';
import { servers } from './servers.mjs';

const row = (n) => `<tr><td>Part ${n}<td>${n % 50} in stock<td><a href=/part/${n}>View ${n}</a><td><button>Edit ${n}</button>`;

async function pageAt({ pathname, searchParams }) {
  switch (pathname) {
    case '/form':
      return `<label>Town <input></label><button>Estimate</button><output></output><script>
        document.querySelector('button').onclick = () => fetch('/estimate').then((reply) => reply.text())
          .then((text) => document.querySelector('output').append(text + document.querySelector('input').value))
        </script>`;
    case '/estimate':
      return sleep(50, 'Two days to ');
    case '/parts':
      return `<h1>Parts</h1><table>${[...Array(Number(searchParams.get('rows'))).keys()].map(row).join('')}</table>`;
    default:
      return '<h1>Depot</h1><a href=/form>Delivery</a>';
  }
}

const site = http.createServer(async (request, response) => {
  response.setHeader('Content-Type', 'text/html').end(await pageAt(new URL(request.url, 'http://localhost')));
});
await once(site.listen(0, '127.0.0.1'), 'listening');
const origin = `http://localhost:${site.address().port}`;

/** Yields each figure of one fresh server, as [name, value]. */
async function* measure(server, scratch) {
  const client = new Client({ name: 'compare', version: '1' });
  const call = async ([name, args]) => {
    const { content, isError } = await client.callTool({ name, arguments: args });
    const text = content.map((part) => part.text).join('\n');
    assert.ok(!isError, text);
    return text;
  };
  let listing;
  const read = async () => (listing = await call(server.read()));
  const control = (name) => new RegExp(server.control(name)).exec(listing)[1];
  let mark = performance.now();
  const lap = () => performance.now() - mark;

  const [command, ...args] = server.command;
  const env = { ...process.env, ...server.env?.(scratch) };
  await client.connect(new StdioClientTransport({ command, args, env, cwd: scratch, stderr: 'ignore' }));
  await call((server.begin ?? server.open)(origin));
  await read();
  yield ['Launch to first read, ms', lap()];

  mark = performance.now();
  await call(server.click(control('Delivery')));
  await read();
  await call(server.fill(control('Town'), 'Oslo'));
  await call(server.click(control('Estimate')));
  await call(server.await('Two days to Oslo'));
  yield ['Five-call task, ms', lap()];

  for (const rows of [100, 3000]) {
    mark = performance.now();
    await call(server.open(`${origin}/parts?rows=${rows}`));
    await read();
    yield [`Open and read ${rows.toLocaleString('en')} rows, ms`, lap()];
    if (rows === 100) {
      assert.match(listing, /Edit 99/);
      yield ['Tokens for 100 rows', countTokens(listing)];
    }
  }

  const { tools } = await client.listTools();
  yield ['Tokens of tool definitions', countTokens(JSON.stringify(tools.map(
    (tool) => ({ name: tool.name, description: tool.description, inputSchema: tool.inputSchema }))))];
  if (server.end) await call(server.end());
  await client.close();
}

const samples = [];
for (let round = 0; round <= Number(process.argv[2]); round++) {
  for (const [name, server] of Object.entries(servers)) {
    const scratch = fs.mkdtempSync(`${os.tmpdir()}/theseus-compare-`);
    for await (const [figure, value] of measure(server, scratch)) {
      const isWarmUp = round === 0;
      if (!isWarmUp) samples.push({ name, figure, value });
    }
    fs.rmSync(scratch, { recursive: true });
  }
}

function median(name, figure) {
  const values = samples.filter((s) => s.name === name && s.figure === figure).map((s) => s.value);
  return values.sort((a, b) => a - b)[Math.floor(values.length / 2)];
}

const names = Object.keys(servers);
const print = (...cells) => console.log(`| ${cells.join(' | ')} |`);
print('', ...names, 'To the best of them');
print(...Array(names.length + 2).fill('---'));
for (const figure of new Set(samples.map((s) => s.figure))) {
  const medians = names.map((name) => median(name, figure));
  const ratio = medians[0] / Math.min(...medians.slice(1));
  print(figure, ...medians.map((value) => Math.round(value).toLocaleString('en')), ratio.toFixed(2));
}
process.exit(0);
