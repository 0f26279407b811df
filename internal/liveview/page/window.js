// What a browser draws around the page: tabs, the address bar, dialogs and the form for HTTP authentication.

import { find, make, part } from './dom.js';
import { focusPage } from './screen.js';
import { post, send } from './server.js';

/**
 * @typedef {{ number: number, title?: string, url: string, current?: boolean, loading?: boolean }} Tab
 * @typedef {{ type: string, message: string, default?: string }} Prompt
 * @typedef {{ tabs: Tab[] | null, dialog?: Prompt }} RemoteWindow
 * @typedef {{ origin: string, scheme: string, realm?: string, refused?: boolean }} Challenge
 */

const address = find('address', HTMLInputElement);
const answer = find('prompt-text', HTMLInputElement);
const user = find('challenge-user', HTMLInputElement);
const password = find('challenge-password', HTMLInputElement);
let shownAddress = '';
let challenger = '';

/** @param {RemoteWindow} remote */
export function showWindow({ tabs, dialog }) {
  const open = tabs ?? [];
  const current = open.find((tab) => tab.current);
  part('tabs').hidden = open.length < 2;
  part('tabs').replaceChildren(...open.map(makeTab));
  shownAddress = current?.url ?? '';
  if (document.activeElement !== address) address.value = shownAddress;
  showLoading(Boolean(current?.loading));
  showPrompt(dialog);
}

/** @param {boolean} loading */
export function showLoading(loading) {
  part('loading').hidden = !loading;
  const stop = { value: 'stop', ariaLabel: 'Stop loading', textContent: '✕' };
  const reload = { value: 'reload', ariaLabel: 'Reload', textContent: '↻' };
  Object.assign(part('reload'), loading ? stop : reload);
}

/** @param {Tab} tab */
function makeTab({ number, title, url, current }) {
  const name = title || url;
  const close = { ariaLabel: `Close ${name}`, className: 'hands-on', onclick: () => send({ close_tab: number }) };
  return make(
    'span',
    { className: current ? 'current' : '' },
    make('button', { title: url, disabled: address.readOnly, onclick: () => send({ switch_tab: number }) }, name),
    make('button', close, '×'),
  );
}

/** @param {Prompt | undefined} prompt */
function showPrompt(prompt) {
  const opens = prompt && part('prompt').hidden;
  part('prompt').hidden = !prompt;
  if (!prompt) return;
  part('prompt-message').textContent = prompt.type === 'beforeunload' ? 'Leave this page?' : prompt.message;
  part('prompt-dismiss').hidden = prompt.type === 'alert';
  answer.hidden = prompt.type !== 'prompt' || address.readOnly;
  if (!opens) return;
  answer.defaultValue = prompt.default ?? '';
  answer.value = answer.defaultValue;
  answer.select();
  (answer.hidden ? part('prompt-accept') : answer).focus();
}

/** @param {boolean} accept */
function answerPrompt(accept) {
  send({ answer: { accept, text: answer.value, unchanged: answer.value === answer.defaultValue } });
  part('prompt').hidden = true; // so that a dialog which follows at once counts as a new one
  focusPage();
}

/** @param {Challenge} challenge has no origin once it has been answered */
export function showChallenge({ origin, realm, refused }) {
  challenger = origin;
  part('challenge').hidden = !origin;
  if (!origin) return;
  const demand = refused ? 'did not accept that user name and password' : 'asks for a user name and password';
  const area = realm ? ` It calls the area ${JSON.stringify(realm)}.` : '';
  part('challenge-message').textContent = `${origin} ${demand}.${area}`;
  user.focus();
}

function closeChallenge() {
  password.value = '';
  part('challenge').hidden = true;
  focusPage();
}

/** Makes the toolbar, the tabs and the dialogs respond. */
export function takeWindow() {
  address.readOnly = false;
  address.addEventListener('focus', () => address.select());
  address.addEventListener('blur', () => (address.value = shownAddress));
  for (const button of part('toolbar').querySelectorAll('button')) {
    button.addEventListener('click', () => send({ history: button.value }));
  }
  part('toolbar').addEventListener('submit', (event) => {
    event.preventDefault();
    if (address.value.trim()) send({ address: address.value.trim() });
    focusPage();
  });
  part('prompt').addEventListener('submit', (event) => {
    event.preventDefault();
    answerPrompt(true);
  });
  part('prompt-dismiss').addEventListener('click', () => answerPrompt(false));
  part('challenge').addEventListener('submit', (event) => {
    event.preventDefault();
    post('credentials', { origin: challenger, user: user.value, password: password.value });
    closeChallenge();
  });
  part('challenge-dismiss').addEventListener('click', closeChallenge);
}
