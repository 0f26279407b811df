// What a browser draws around the page: tabs, the address bar and dialogs.

import { find, make, part } from './dom.js';
import { send } from './server.js';

/**
 * @typedef {{ number: number, title?: string, url: string, current?: boolean }} Tab
 * @typedef {{ type: string, message: string }} Prompt
 * @typedef {{ tabs: Tab[] | null, dialog?: Prompt }} RemoteWindow
 */

const address = find('address', HTMLInputElement);
const answer = find('prompt-text', HTMLInputElement);
let shownAddress = '';

/** @param {RemoteWindow} remote */
export function showWindow({ tabs, dialog }) {
  const open = tabs ?? [];
  part('tabs').hidden = open.length < 2;
  part('tabs').replaceChildren(...open.map(makeTab));
  shownAddress = open.find((tab) => tab.current)?.url ?? '';
  if (document.activeElement !== address) address.value = shownAddress;
  showPrompt(dialog);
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
  if (opens) (answer.hidden ? part('prompt-accept') : answer).focus();
}

/** @param {boolean} accept */
function answerPrompt(accept) {
  send({ answer: { accept, text: answer.value } });
  answer.value = '';
  part('keyboard').focus({ preventScroll: true });
}

/** Makes the toolbar, the tabs and the dialog respond. */
export function takeWindow() {
  address.readOnly = false;
  address.addEventListener('blur', () => (address.value = shownAddress));
  for (const button of part('toolbar').querySelectorAll('button')) {
    button.addEventListener('click', () => send({ history: button.value }));
  }
  part('toolbar').addEventListener('submit', (event) => {
    event.preventDefault();
    if (address.value.trim()) send({ address: address.value.trim() });
    part('keyboard').focus({ preventScroll: true });
  });
  part('prompt').addEventListener('submit', (event) => {
    event.preventDefault();
    answerPrompt(true);
  });
  part('prompt-dismiss').addEventListener('click', () => answerPrompt(false));
}
