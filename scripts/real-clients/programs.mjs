// Starts each client as docs/clients.md sets it up. A `person` is a function from a question to an answer.
import { execFile, spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import readline from 'node:readline';
import { promisify } from 'node:util';

const root = path.join(import.meta.dirname, '../..');
const prompt = 'Go.';
const timeout = 300_000;

function run(command, args, env) {
  const running = promisify(execFile)(command, args, { env, cwd: env.HOME, timeout });
  running.child.stdin.end();
  return running;
}

/** Talks to a program in JSON lines until `hear` returns true. */
async function converse(command, args, env, first, hear) {
  const child = spawn(command, args, { env, cwd: env.HOME, timeout, stdio: ['pipe', 'pipe', 'ignore'] });
  const say = (message) => child.stdin.write(JSON.stringify(message) + '\n');
  say(first);
  for await (const line of readline.createInterface(child.stdout)) {
    if (await hear(JSON.parse(line), say)) child.stdin.end();
  }
}

const accept = (answer) => ({ action: 'accept', content: { answer } });

/** `server` is the address and token of a shared server. With `plugin`, the plugin brings the server. */
export async function claude({ model, env, person, server, plugin }) {
  env = {
    ...env,
    ANTHROPIC_BASE_URL: model.url,
    ANTHROPIC_API_KEY: 'scripted',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    ENABLE_TOOL_SEARCH: 'false', // the script knows the tools by name
  };
  const args = ['--print', '--allowedTools', 'mcp__theseus,mcp__plugin_theseus_theseus'];
  if (plugin) {
    args.push('--plugin-dir', path.join(root, 'plugin'));
  } else if (server) {
    const header = `Authorization: Bearer ${server.token}`;
    await run('claude', ['mcp', 'add', '--transport', 'http', 'theseus', server.url, '--header', header], env);
  } else {
    await run('claude', ['mcp', 'add', 'theseus', '--', 'theseus', 'mcp'], env);
  }
  if (!person) return run('claude', [prompt, ...args], env);

  args.push('--input-format', 'stream-json', '--output-format', 'stream-json', '--verbose');
  const first = { type: 'user', message: { role: 'user', content: prompt } };
  return converse('claude', args, env, first, async ({ type, request, request_id }, say) => {
    if (type === 'control_request' && request.subtype === 'elicitation') {
      const response = accept(await person(request.message));
      say({ type: 'control_response', response: { subtype: 'success', request_id, response } });
    }
    return type === 'result';
  });
}

export async function codex({ model, env, person, server }) {
  const manual = fs.readFileSync(path.join(root, 'docs/clients.md'), 'utf8');
  const [local, shared] = [...manual.matchAll(/```toml\n([^`]+)```/g)].map((block) => block[1]);
  env = { ...env, LAB_TOKEN: server?.token };
  fs.mkdirSync(path.join(env.HOME, '.codex'));
  fs.writeFileSync(path.join(env.HOME, '.codex/config.toml'), `
model = "scripted"
model_provider = "scripted"
[model_providers.scripted]
name = "scripted"
base_url = "${model.url}/v1"
wire_api = "responses"
${server ? shared.replace(/https:[^"]+/, server.url) : local}`);
  if (!person) return run('codex', ['exec', '--skip-git-repo-check', prompt], env);

  // `codex exec` has nobody to ask. The app server is what Codex's own screens talk to.
  const first = { id: 'hello', method: 'initialize', params: { clientInfo: { name: 'theseus', version: '1' } } };
  return converse('codex', ['app-server'], env, first, async ({ id, method, params, result }, say) => {
    if (id === 'hello') {
      say({ method: 'initialized' });
      say({ id: 'thread', method: 'thread/start', params: {} });
    } else if (id === 'thread') {
      const input = [{ type: 'text', text: prompt }];
      say({ id: 'turn', method: 'turn/start', params: { threadId: result.thread.id, input } });
    } else if (method === 'mcpServer/elicitation/request') {
      say({ id, result: accept(await person(params.message)) });
    }
    return method === 'turn/completed';
  });
}
