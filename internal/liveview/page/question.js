// A question about a held request. Our words and the page's stand in different elements.

import { make, part } from './dom.js';
import { post } from './server.js';

/**
 * @typedef {{ answer: string, text: string }} Choice
 * @typedef {{ id: string, heading: string, requests: string[][], choices: Choice[], changes: boolean }} Question
 */

/** A page chooses when it is asked about, so the buttons wait: a click meant for something else must not answer. */
const ARMING_MS = 700;

const title = document.title;
let shownID = '';

/**
 * Shows the oldest open question. It never takes the keyboard, since the person may be typing.
 * @param {Question[]} open
 */
export function showQuestions([question]) {
  part('question').hidden = !question;
  document.title = question ? `Question – ${title}` : title;
  if (!question || question.id === shownID) return;
  shownID = question.id;
  part('question').className = question.changes ? 'alarm' : 'caution';
  part('question-heading').textContent = question.heading;
  part('question-requests').replaceChildren(...question.requests.map((lines) => make('pre', {}, lines.join('\n'))));
  part('question-choices').replaceChildren(...question.choices.map((choice) => makeButton(question.id, choice)));
  part('question').scrollIntoView({ block: 'nearest' });
}

/**
 * @param {string} question
 * @param {Choice} choice
 */
function makeButton(question, { answer, text }) {
  const onclick = () => post('answer', { question, answer });
  const button = make('button', { value: answer, disabled: true, onclick }, text);
  window.setTimeout(() => (button.disabled = false), ARMING_MS);
  return button;
}
