// Requests to Theseus. Gestures go one batch at a time, so that they arrive in order.

import { part, sentence, setText } from './dom.js';

/**
 * @typedef {import('./menus.js').Menu} Menu
 * @typedef {{ problem?: string, doubt?: boolean, menu?: Menu, acted?: boolean, expected_writes?: string[] }} Reply
 * @typedef {{ mouse?: { action: string } & Record<string, unknown> } & Record<string, unknown>} Gesture
 */

const PROBLEM_SHOWN_MS = 8000;

/** @type {Gesture[]} */
const queue = [];
let sending = false;
let drained = Promise.resolve();
let problemTimer = 0;
/** @type {(menu: Menu | undefined) => void} */
let menuListener = () => {};

/** @param {(menu: Menu | undefined) => void} listener is told what each batch of gestures left open */
export function onMenu(listener) {
  menuListener = listener;
}

/** @param {string | undefined} text */
export function showProblem(text) {
  if (!text || !part('farewell').hidden) return;
  setText('problem', sentence(text));
  clearTimeout(problemTimer);
  problemTimer = window.setTimeout(() => setText('problem', ''), PROBLEM_SHOWN_MS);
}

/**
 * @param {string} path
 * @param {unknown} body
 * @returns {Promise<Reply>}
 */
export function request(path, body) {
  return fetch(path, { method: 'POST', body: JSON.stringify(body) })
    .then((response) => response.json())
    .catch(() => ({ problem: 'Theseus does not answer.' }));
}

/**
 * Makes a request, and shows over the screen any problem that it reports.
 * @param {string} path
 * @param {unknown} body
 */
export async function post(path, body) {
  const reply = await request(path, body);
  showProblem(reply.problem);
  return reply;
}

/** @param {Gesture} gesture */
export function send(gesture) {
  if (gesture.mouse?.action === 'move' && queue.at(-1)?.mouse?.action === 'move') queue.pop();
  queue.push(gesture);
  if (!sending) drained = drain();
}

/** Resolves once every gesture so far has been performed. */
export const allSent = () => drained;

async function drain() {
  sending = true;
  while (queue.length > 0) {
    const { menu, acted } = await post('gestures', queue.splice(0));
    if (acted) menuListener(menu);
  }
  sending = false;
}
