// Requests to Theseus. Gestures go one batch at a time, so that they arrive in order.

import { part } from './dom.js';

/**
 * @typedef {{ label: string, group?: string, disabled?: boolean }} MenuOption
 * @typedef {{ options: MenuOption[], selected: number }} Menu
 * @typedef {{ menu?: Menu, problem?: string }} Reply
 * @typedef {{ mouse?: { action: string } & Record<string, unknown> } & Record<string, unknown>} Gesture
 */

const PROBLEM_SHOWN_MS = 8000;

/** @type {Gesture[]} */
const queue = [];
let sending = false;
let problemTimer = 0;
/** @type {(menu: Menu) => void} */
let menuListener = () => {};

/** @param {(menu: Menu) => void} listener */
export function onMenu(listener) {
  menuListener = listener;
}

/** @param {string} text */
export function showProblem(text) {
  const problem = Object.assign(part('problem'), { textContent: text, hidden: false });
  clearTimeout(problemTimer);
  problemTimer = window.setTimeout(() => (problem.hidden = true), PROBLEM_SHOWN_MS);
}

/**
 * Posts to the view's server, and shows any problem it reports.
 * @param {string} path
 * @param {unknown} body
 * @returns {Promise<Reply>}
 */
export async function post(path, body) {
  /** @type {Reply} */
  const reply = await fetch(path, { method: 'POST', body: JSON.stringify(body) })
    .then((response) => response.json())
    .catch(() => ({ problem: 'Theseus does not answer.' }));
  if (reply.problem && part('farewell').hidden) showProblem(reply.problem);
  return reply;
}

/** @param {Gesture} gesture */
export function send(gesture) {
  if (gesture.mouse?.action === 'move' && queue.at(-1)?.mouse?.action === 'move') queue.pop();
  queue.push(gesture);
  if (!sending) drained = drain();
}

let drained = Promise.resolve();

/** Resolves once every gesture so far has been performed. */
export const allSent = () => drained;

async function drain() {
  sending = true;
  while (queue.length > 0) {
    const { menu } = await post('gestures', queue.splice(0));
    if (menu) menuListener(menu);
  }
  sending = false;
}
