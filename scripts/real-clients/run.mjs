// The cases of scripts/clients, which runs this in a scratch folder. The site's log says what was sent.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { serveModel } from './model.mjs';
import { claude, codex } from './programs.mjs';

const page = `<!doctype html><title>Desk</title><p id=out></p>
  <script>const post = (url) => fetch(url, { method: 'POST', body: '{"text":"vpn"}' }).then((r) => r.json())</script>
  <button onclick="post('/api/tickets').then(() => out.append('Ticket filed'))">Create</button>
  <button onclick="post('/api/tickets/search').then((r) => out.append(r.hits ?? 'Nothing'))">Search</button>`;

async function serveSite() {
  const posts = [];
  const server = http.createServer((request, response) => {
    if (request.method === 'GET') return response.setHeader('Content-Type', 'text/html').end(page);
    posts.push(request.url);
    return response.setHeader('Content-Type', 'application/json').end('{"hits":"VPN drops"}');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://localhost:${server.address().port}/`, posts };
}

function newEnvironment(site) {
  const home = fs.mkdtempSync(path.resolve('home-'));
  const { PATH, DOCKER_HOST, THESEUS_BASE_IMAGE } = process.env;
  return {
    PATH, DOCKER_HOST, THESEUS_BASE_IMAGE,
    HOME: home, THESEUS_RUNS_DIR: path.join(home, 'runs'), THESEUS_START_ALLOW: `${site.url}**`,
  };
}

async function serveShared(env) {
  const token = 'a-long-enough-token-for-ci';
  const tokens = path.join(env.HOME, 'tokens');
  fs.writeFileSync(tokens, `ci ${token}\n`, { mode: 0o600 });
  const child = spawn('theseus', ['mcp', '--http', '127.0.0.1:0', '--tokens', tokens, '--drain', '0s'], { env });
  process.on('exit', () => child.kill());
  const url = await new Promise((resolve, reject) => {
    child.on('exit', () => reject(new Error('the shared server exited')));
    child.stderr.on('data', (data) => /url=/.test(data) && resolve(/url=(\S+)/.exec(data)[1]));
  });
  return { url, token };
}

function outcomesIn(env) {
  return fs.readdirSync(env.THESEUS_RUNS_DIR, { recursive: true })
    .filter((name) => name.endsWith('summary.json'))
    .map((name) => JSON.parse(fs.readFileSync(path.join(env.THESEUS_RUNS_DIR, name))).outcome);
}

/** Has a client press one button, and checks the verdict that its model was shown. */
async function press(client, site, button, phrase, options) {
  const model = await serveModel([
    ['session_start', { start_url: site.url, success_criterion: `the page shows '${phrase}'` }],
    ['click', { target: button }],
    ...Array(options.waits ?? 0).fill(['wait_for', { description: `'${phrase}'` }]),
    ['assert_state'],
    ['session_end'],
  ]);
  await client({ model, ...options });
  assert.match(model.results.at(-1) ?? '', /passed/, `the model saw:\n${model.results.join('\n')}`);
}

const wholeRun = (client, options) => async (site) => {
  const env = newEnvironment(site);
  await press(client, site, 'Create', 'Ticket filed', { env, ...options });
  assert.deepEqual([outcomesIn(env), site.posts], [['passed'], []]);
};

const nobodyToAsk = (client) => async (site) => {
  await press(client, site, 'Search', 'Nothing', { env: newEnvironment(site) });
  assert.deepEqual(site.posts, []);
};

const approval = (client, { seconds = 0, isShared = false } = {}) => async (site) => {
  const env = newEnvironment(site);
  const server = isShared ? await serveShared(env) : undefined;
  const questions = [];
  const person = async (question) => {
    questions.push(question);
    await sleep(seconds * 1000);
    return 'once';
  };
  await press(client, site, 'Search', 'VPN drops', { env, person, server, waits: seconds ? 2 : 0 });
  assert.equal(questions.length, 1);
  assert.match(questions[0], /POST \S+\/api\/tickets\/search/);
  assert.deepEqual(site.posts, ['/api/tickets/search']);
};

const twoWithOneToken = (client) => async (site) => {
  const serverEnv = newEnvironment(site);
  const server = await serveShared(serverEnv);
  const job = () => press(client, site, 'Create', 'Ticket filed', { env: newEnvironment(site), server });
  await Promise.all([job(), job()]);
  assert.deepEqual([outcomesIn(serverEnv), site.posts], [['passed', 'passed'], []]);
};

const cases = { 'claude-plugin': wholeRun(claude, { plugin: true }) };
for (const client of [claude, codex]) {
  cases[`${client.name}-run`] = wholeRun(client);
  cases[`${client.name}-two-with-one-token`] = twoWithOneToken(client);
  cases[`${client.name}-nobody-to-ask`] = nobodyToAsk(client);
  cases[`${client.name}-approval`] = approval(client);
  cases[`${client.name}-approval-over-http`] = approval(client, { isShared: true });
  cases[`${client.name}-approval-after-two-minutes`] = approval(client, { seconds: 120 });
}

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(cases);
let failures = 0;
for (const name of chosen) {
  try {
    assert.ok(cases[name], `no such case; there are ${Object.keys(cases).join(', ')}`);
    await cases[name](await serveSite());
    console.log(`ok   ${name}`);
  } catch (error) {
    failures++;
    console.log(`FAIL ${name}: ${error.message}`);
  }
}
process.exit(failures ? 1 : 0);
