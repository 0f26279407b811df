// A model that follows a script, behind the two APIs that the clients speak.
import { once } from 'node:events';
import http from 'node:http';
import { json } from 'node:stream/consumers';

const textOf = (content) => (typeof content === 'string' ? content : content.map((part) => part.text ?? '').join('\n'));

function send(response, events) {
  response.writeHead(200, { 'Content-Type': 'text/event-stream' });
  response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''));
}

/** Anthropic's Messages API. */
const messages = {
  results: (request) => request.messages
    .flatMap(({ content }) => (Array.isArray(content) ? content : []))
    .filter((block) => block.type === 'tool_result')
    .map((block) => textOf(block.content)),

  events(request, step, id) {
    const name = step && request.tools?.find((tool) => tool.name.endsWith(`theseus__${step.tool}`))?.name;
    const [block, delta] = name
      ? [{ type: 'tool_use', id, name, input: {} }, { type: 'input_json_delta', partial_json: JSON.stringify(step.args) }]
      : [{ type: 'text', text: '' }, { type: 'text_delta', text: 'Done.' }];
    const usage = { input_tokens: 1, output_tokens: 1 };
    return [
      { type: 'message_start', message: { id: `msg_${id}`, role: 'assistant', model: request.model, content: [], usage } },
      { type: 'content_block_start', index: 0, content_block: block },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason: name ? 'tool_use' : 'end_turn' }, usage },
      { type: 'message_stop' },
    ];
  },
};

/** OpenAI's Responses API. */
const responses = {
  results: (request) => request.input
    .filter((item) => item.type === 'function_call_output')
    .map((item) => textOf(item.output)),

  events(request, step, id) {
    const namespace = request.tools.find((tool) => tool.name?.includes('theseus'))?.name;
    const item = step && namespace
      ? { type: 'function_call', call_id: id, namespace, name: step.tool, arguments: JSON.stringify(step.args) }
      : { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'Done.' }] };
    return [
      { type: 'response.created', response: { id } },
      { type: 'response.output_item.done', item },
      { type: 'response.completed', response: { id } },
    ];
  },
};

/**
 * Serves a model that makes these calls in order, passing on a handle if it is given one.
 * Its `results` are the tools' results as the client showed them to it.
 */
export async function serveModel(steps) {
  const model = { results: [] };
  const server = http.createServer(async (request, response) => {
    const api = { '/v1/messages': messages, '/v1/responses': responses }[request.url.split('?')[0]];
    if (!api || request.method !== 'POST') {
      response.writeHead(404).end();
      return;
    }
    const body = await json(request);
    const results = api.results(body);
    if (results.length > model.results.length) model.results = results;
    const session = /session=(\w+)/.exec(results[0] ?? '')?.[1];
    const [tool, args] = steps[results.length] ?? [];
    send(response, api.events(body, tool && { tool, args: { ...args, session } }, `call_${results.length}`));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return Object.assign(model, { url: `http://127.0.0.1:${server.address().port}` });
}
