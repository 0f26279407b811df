// The live view: listens to the session and shows what it says.

import { find, make, part } from './dom.js';
import { pageSize, takeHands } from './hands.js';
import { allSent, post, showProblem } from './server.js';
import { showWindow, takeWindow } from './window.js';

/**
 * @typedef {{ mode: 'watch' | 'login' | 'record', site: string, goal: string, criterion: string, live: boolean }} Subject
 * @typedef {{ kind: string, title: string, detail: string }} Entry
 * @typedef {{ name: string, left: number, total: number }} Limit
 * @typedef {object} Message
 * @property {Subject} [subject]
 * @property {{ jpeg: string, width: number, height: number }} [picture]
 * @property {import('./window.js').RemoteWindow} [window]
 * @property {Limit[]} [limits]
 * @property {string[]} [steps]
 * @property {Entry[]} [entries]
 * @property {string} [farewell]
 */

const MAX_ROWS = 500;
const WORDING = {
  login: {
    purpose: 'Signing in to',
    title: 'Sign in',
    help: 'Sign in as you always do, then save. What you do here really reaches the site. No agent is connected.',
    save: 'Save login',
  },
  record: {
    purpose: 'Recording a flow on',
    title: 'Record',
    help: 'Work through the site, then save. What you type is not kept: each value becomes a variable.',
    save: 'Save flow',
  },
};

/** @type {EventSource | undefined} */
let events;

/** @param {Subject} subject */
function showSubject({ mode, site, goal, criterion, live }) {
  part('calls').replaceChildren();
  part('writes').replaceChildren();
  part('policy').textContent = live ? 'Writes are live' : 'Writes are held';
  part('policy').classList.toggle('live', live);
  part('task').hidden = mode !== 'watch';
  part('task-criterion').textContent = criterion;
  part('purpose').textContent = mode === 'watch' ? goal || site : `${WORDING[mode].purpose} ${site}`;
  if (mode === 'watch' || document.body.classList.contains('interactive')) return;

  document.body.classList.add('interactive');
  part('finish-title').textContent = WORDING[mode].title;
  part('finish-help').textContent = WORDING[mode].help;
  part('save').textContent = WORDING[mode].save;
  part('stop').textContent = 'Cancel';
  part('calls-title').textContent = 'Steps';
  part('calls-card').hidden = mode !== 'record';
  part('proof').hidden = mode !== 'record';
  find('criterion', HTMLInputElement).value = criterion;
  takeWindow();
  takeHands();
}

/** @param {Entry} entry */
function showEntry({ kind, title, detail }) {
  const isWrite = kind === 'held' || kind === 'sent';
  const list = part(isWrite ? 'writes' : 'calls');
  const atEnd = list.scrollTop + list.clientHeight >= list.scrollHeight - 8;
  const badge = isWrite ? [make('span', { className: kind === 'sent' ? 'badge live' : 'badge' }, kind)] : [];
  list.append(make('li', { className: kind }, ...badge, make('b', {}, title), make('p', {}, detail)));
  if (list.childElementCount > MAX_ROWS) list.firstElementChild?.remove();
  if (atEnd) list.scrollTop = list.scrollHeight;
}

/** @param {Limit} limit */
function makeLimit({ name, left, total }) {
  return [
    make('span', {}, name),
    make('progress', { ariaLabel: name, max: Math.max(total, 1), value: left }),
    make('span', {}, `${left.toLocaleString('en')} left`),
  ];
}

/** @param {string} farewell */
function end(farewell) {
  events?.close();
  Object.assign(part('farewell'), { textContent: farewell, hidden: false });
  document.body.classList.add('ended');
  part('problem').hidden = true;
  part('stage').inert = true;
  for (const button of document.querySelectorAll('button')) button.disabled = true;
}

/** @param {Message} message */
function show({ subject, picture, window: remote, limits, steps, entries, farewell }) {
  if (subject) showSubject(subject);
  if (picture) {
    find('screen', HTMLImageElement).src = `data:image/jpeg;base64,${picture.jpeg}`;
    Object.assign(pageSize, { width: picture.width, height: picture.height });
  }
  if (remote) showWindow(remote);
  if (limits) part('limits').replaceChildren(...limits.flatMap(makeLimit));
  if (steps) {
    part('calls').replaceChildren();
    for (const title of steps) showEntry({ kind: 'call', title, detail: '' });
  }
  for (const entry of entries ?? []) {
    if (entry.kind !== 'refused') showEntry(entry);
    else if (!subject) showProblem(entry.title); // a page that has just opened skips the old ones
  }
  if (farewell !== undefined) end(farewell);
}

// A hidden page asks for no pictures, but still hears how the session ends.
function listen() {
  events?.close();
  if (!part('farewell').hidden) return;
  events = new EventSource(document.hidden ? 'events?hidden' : 'events');
  events.addEventListener('message', ({ data }) => show(JSON.parse(data)));
  events.addEventListener('error', () => end('The connection to Theseus was lost. Reload to try again.'));
}

part('stop').addEventListener('click', () => post('stop', null));
part('finish').addEventListener('submit', async (event) => {
  event.preventDefault();
  await allSent();
  await post('finish', find('criterion', HTMLInputElement).value);
});
document.addEventListener('visibilitychange', listen);
listen();
