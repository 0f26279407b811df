// The form that saves a login or a recording, and the way to give one up.

import { find, make, part, sentence, setText } from './dom.js';
import { allSent, post, request } from './server.js';

const WORDING = {
  login: {
    title: 'Sign in',
    help: 'Sign in as you always do, then save. What you do here really reaches the site. No agent is connected.',
    save: 'Save login',
  },
  record: {
    title: 'Record',
    help: 'Work through the site, then save. What you type is not kept: each value becomes a variable.',
    save: 'Save flow',
  },
};

const criterion = find('criterion', HTMLInputElement);
const discard = find('discard', HTMLDialogElement);

/** The offered writes that the person has unticked. @type {Set<string>} */
const unexpected = new Set();
let saving = false;

/** Lists the writes that the recording could expect. */
export async function offerWrites() {
  const { expected_writes: offered = [] } = await request('expected-writes', null);
  part('expected').hidden = offered.length === 0;
  part('expected-writes').replaceChildren(...offered.map((write) => {
    const box = make('input', { type: 'checkbox', checked: !unexpected.has(write) });
    box.addEventListener('change', () => (box.checked ? unexpected.delete(write) : unexpected.add(write)));
    return make('label', {}, box, make('code', {}, write));
  }));
}

/** @param {SubmitEvent} event */
async function save(event) {
  event.preventDefault();
  if (saving) return;
  saving = true;
  part('finish').ariaBusy = 'true';
  setText('save-problem', '');
  const anyway = event.submitter === part('save-anyway');
  await allSent();
  const { problem, doubt } = await request('save', { criterion: criterion.value, unexpected: [...unexpected], anyway });
  saving = false;
  part('finish').ariaBusy = 'false';
  if (!part('farewell').hidden) return;
  setText('save-problem', sentence(problem ?? ''));
  part('save-anyway').hidden = !doubt;
}

/** Ends the session, after asking if that would lose recorded steps. */
export function stop() {
  const steps = part('calls').querySelectorAll('.remove').length;
  if (steps === 0) {
    post('stop', null);
    return;
  }
  const lost = steps === 1 ? 'the step' : `the ${steps} steps`;
  part('discard-message').textContent = `Discard ${lost} that you have recorded?`;
  discard.showModal();
}

/**
 * Makes the form respond.
 * @param {'login' | 'record'} mode
 * @param {string} givenCriterion
 */
export function takeFinish(mode, givenCriterion) {
  part('finish-title').textContent = WORDING[mode].title;
  part('finish-help').textContent = WORDING[mode].help;
  part('save').textContent = WORDING[mode].save;
  part('proof').hidden = mode !== 'record';
  criterion.value = givenCriterion;
  find('finish', HTMLFormElement).addEventListener('submit', save);
  part('discard-no').addEventListener('click', () => discard.close());
  part('discard-yes').addEventListener('click', () => {
    discard.close();
    post('stop', null);
  });
}
