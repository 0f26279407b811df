// The live view: listens to the session and shows what it says.

import { make, part, sentence, setText } from './dom.js';
import { offerWrites, stop, takeFinish } from './finish.js';
import { takeHands } from './hands.js';
import { clearLists, isWrite, showEntry, showLimits, showSteps } from './lists.js';
import { takeMenus } from './menus.js';
import { showQuestions } from './question.js';
import { showLastPicture, showPicture } from './screen.js';
import { showProblem } from './server.js';
import { showChallenge, showLoading, showWindow, takeWindow } from './window.js';

/**
 * @typedef {{ mode: 'watch' | 'login' | 'record', site: string, goal: string, criterion: string }} Subject
 * @typedef {{ text: string, tone: string }} Badge
 * @typedef {object} Banner
 * @property {string} tone
 * @property {string} title
 * @property {string} reason
 * @property {string[]} [caveats]
 * @property {string} [report]
 * @property {string} [picture]
 */

/**
 * @typedef {object} Message
 * @property {Subject} [subject] comes first on each connection
 * @property {import('./screen.js').Picture} [picture]
 * @property {import('./window.js').RemoteWindow} [window]
 * @property {import('./window.js').Challenge} [challenge]
 * @property {Badge} [badge]
 * @property {import('./lists.js').Limit[]} [limits]
 * @property {import('./lists.js').Step[]} [steps]
 * @property {import('./lists.js').Entry[]} [entries]
 * @property {import('./question.js').Question[]} [questions]
 * @property {Banner} [banner]
 */

const PURPOSES = { login: 'Signing in to', record: 'Recording a flow on' };

/** @type {EventSource | undefined} */
let events;
/** @type {Subject['mode'] | undefined} */
let shownMode;

/** @param {Subject} subject */
function showSubject({ mode, site, goal, criterion }) {
  clearLists();
  if (shownMode) return;
  shownMode = mode;
  part('task').hidden = mode !== 'watch';
  part('task-title').textContent = criterion ? 'Passes when' : 'Limits';
  setText('task-criterion', criterion);
  part('purpose').textContent = mode === 'watch' ? goal || site : `${PURPOSES[mode]} ${site}`;
  if (mode === 'watch') return;

  document.body.classList.add('interactive');
  part('stop').textContent = 'Cancel';
  part('calls-title').textContent = 'Steps';
  part('calls-card').hidden = mode !== 'record';
  takeFinish(mode, criterion);
  takeWindow();
  takeMenus();
  takeHands();
}

/** @param {Badge} badge */
function showBadge({ text, tone }) {
  setText('policy', text);
  part('policy').className = `badge ${tone}`;
}

/**
 * @param {import('./lists.js').Entry[]} entries
 * @param {boolean} areOld true for those that a page gets as it connects
 */
function showEntries(entries, areOld) {
  for (const entry of entries) {
    if (entry.kind === 'notice') {
      if (!areOld) showProblem(entry.title);
    } else if (isWrite(entry) || shownMode === 'watch') {
      showEntry(entry);
    }
  }
  if (shownMode === 'record' && entries.some(isWrite)) offerWrites();
}

/** @param {Banner} banner */
function end({ tone, title, reason, caveats = [], report, picture }) {
  events?.close();
  Object.assign(part('farewell'), { className: tone, hidden: false });
  setText('farewell-title', sentence(title));
  setText('farewell-reason', sentence(reason));
  part('farewell-caveats').replaceChildren(...caveats.map((caveat) => make('li', {}, caveat)));
  part('farewell-report').hidden = !report;
  setText('farewell-path', report);
  showLastPicture(picture);
  showLoading(false);
  showQuestions([]);
  setText('problem', '');
  setText('save-problem', '');
  document.body.classList.add('ended');
  part('stage').inert = true;
  for (const button of document.querySelectorAll('button')) button.disabled = true;
  part('farewell').scrollIntoView({ block: 'nearest' });
}

/** @param {Message} message */
function show(message) {
  if (message.subject) showSubject(message.subject);
  if (message.picture) showPicture(message.picture);
  if (message.window) showWindow(message.window);
  if (message.challenge && shownMode === 'login') showChallenge(message.challenge);
  if (message.badge) showBadge(message.badge);
  if (message.limits) showLimits(message.limits);
  if (message.steps) showSteps(message.steps);
  if (message.entries) showEntries(message.entries, Boolean(message.subject));
  if (message.questions) showQuestions(message.questions);
  if (message.banner) end(message.banner);
}

// A hidden page asks for no pictures, but still hears questions and how the session ends.
function listen() {
  events?.close();
  if (!part('farewell').hidden) return;
  events = new EventSource(document.hidden ? 'events?hidden' : 'events');
  events.addEventListener('message', ({ data }) => show(JSON.parse(data)));
  events.addEventListener('error', () => {
    end({ tone: 'alarm', title: 'The connection to Theseus was lost', reason: 'Reload to try again' });
  });
}

part('stop').addEventListener('click', stop);
document.addEventListener('visibilitychange', listen);
listen();
