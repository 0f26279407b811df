// The lists beside the screen: calls or steps, writes, and limits.

import { make, part } from './dom.js';
import { post } from './server.js';

/**
 * @typedef {{ kind: string, title: string, detail: string }} Entry
 * @typedef {{ id: number, text: string }} Step
 * @typedef {{ Name: string, Left: number, Total: number }} Limit
 */

const MAX_ROWS = 500;
/** How near its end a list counts as being there. */
const END_SLACK_PX = 8;
/** @type {Record<string, string>} */
const WRITE_TONES = { held: 'good', sent: 'alarm', suspected: 'caution' };

/**
 * Keeps a list at its end, as rows come and as it is resized, until the person scrolls up.
 * @param {HTMLElement} list
 */
function follow(list) {
  let following = true;
  let lastTop = 0;
  const catchUp = () => {
    if (following) list.scrollTop = list.scrollHeight;
  };
  list.addEventListener('scroll', () => {
    const atEnd = list.scrollTop + list.clientHeight >= list.scrollHeight - END_SLACK_PX;
    following = atEnd || (following && list.scrollTop >= lastTop);
    lastTop = list.scrollTop;
  });
  new MutationObserver(catchUp).observe(list, { childList: true });
  new ResizeObserver(catchUp).observe(list);
  return list;
}

const calls = follow(part('calls'));
const writes = follow(part('writes'));

export function clearLists() {
  calls.replaceChildren();
  writes.replaceChildren();
}

/** @param {Entry} entry */
export const isWrite = ({ kind }) => kind in WRITE_TONES;

/** @param {Entry} entry */
export function showEntry(entry) {
  const { kind, title, detail } = entry;
  const row = make('li', { className: kind }, make('b', {}, title), make('p', {}, detail));
  const list = isWrite(entry) ? writes : calls;
  if (isWrite(entry)) row.prepend(make('span', { className: `badge ${WRITE_TONES[kind]}` }, kind));
  // A finished call takes the place of the row that said it was running.
  const running = [...list.querySelectorAll('.running')].find((other) => other.firstChild?.textContent === title);
  if (running) running.replaceWith(row);
  else list.append(row);
  if (list.childElementCount > MAX_ROWS) list.firstElementChild?.remove();
}

/** @param {Step[]} steps */
export function showSteps(steps) {
  calls.replaceChildren(...steps.map(({ id, text }) => {
    const onclick = () => post('remove-step', id);
    const remove = { ariaLabel: `Remove the step ${text}`, className: 'remove', onclick };
    return make('li', {}, make('button', remove, '×'), make('b', {}, text));
  }));
}

/** @param {Limit[]} limits */
export function showLimits(limits) {
  part('limits').replaceChildren(...limits.flatMap(({ Name: name, Left: left, Total: total }) => [
    make('span', {}, name),
    make('progress', { ariaLabel: name, max: Math.max(total, 1), value: left }),
    make('span', {}, `${left.toLocaleString('en')} left`),
  ]));
}
