// Passes the person's mouse, keyboard and clipboard to the page on the screen.

import { find } from './dom.js';
import { closeMenus, enterSuggestions } from './menus.js';
import { focusPage, scale, screen } from './screen.js';
import { send } from './server.js';

const [ALT, CONTROL, SHIFT] = [1, 2, 8];
const WHEEL_LINE_PX = 40;

// Keys go to a hidden field, because only a field gets pastes and composed text.
const keyboard = find('keyboard', HTMLTextAreaElement);

let dragging = false;

/**
 * The remote browser runs on Linux, so a Mac's Command key counts as Control.
 * @param {MouseEvent | KeyboardEvent} event
 */
function modifiersOf(event) {
  return (event.altKey ? ALT : 0) | (event.ctrlKey || event.metaKey ? CONTROL : 0) | (event.shiftKey ? SHIFT : 0);
}

/**
 * @param {string} action
 * @param {MouseEvent} event
 * @param {object} [extra]
 */
function sendMouse(action, event, extra) {
  const box = screen.getBoundingClientRect();
  const x = (event.clientX - box.left) / scale();
  const y = (event.clientY - box.top) / scale();
  const { button, buttons, detail: clicks } = event;
  send({ mouse: { action, x, y, button, buttons, clicks, modifiers: modifiersOf(event), ...extra } });
}

function forwardMouse() {
  screen.addEventListener('mousedown', (event) => {
    event.preventDefault();
    if (closeMenus()) return;
    focusPage();
    dragging = true;
    sendMouse('down', event);
  });
  window.addEventListener('mouseup', (event) => {
    if (dragging) sendMouse('up', event);
    dragging = false;
  });
  window.addEventListener('mousemove', (event) => {
    if (dragging || event.target === screen) sendMouse('move', event);
  });
  screen.addEventListener('contextmenu', (event) => event.preventDefault());
  screen.addEventListener('wheel', (event) => {
    event.preventDefault();
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : WHEEL_LINE_PX;
    sendMouse('wheel', event, { delta_x: event.deltaX * unit, delta_y: event.deltaY * unit });
  }, { passive: false });
}

/**
 * @param {string} action
 * @param {KeyboardEvent} event
 */
function sendKey(action, event) {
  const { key, code, keyCode } = event;
  const shortcut = (event.ctrlKey || event.metaKey) && !event.getModifierState('AltGraph');
  const pastes = (shortcut && key.toLowerCase() === 'v') || (event.shiftKey && key === 'Insert');
  if (pastes || event.isComposing || ['Dead', 'Process', 'Unidentified'].includes(key)) return;
  event.preventDefault();
  if (key === 'Escape' && event.shiftKey) return keyboard.blur();
  if (key === 'ArrowDown' && action === 'down' && enterSuggestions()) return;
  const types = [...key].length === 1 && !shortcut;
  // Alt or AltGr chose the character, so the page must not take it for a shortcut.
  const modifiers = types ? modifiersOf(event) & SHIFT : modifiersOf(event);
  send({ key: { action, key, code, key_code: keyCode, modifiers, text: types ? key : '' } });
}

function sendFieldText() {
  if (keyboard.value) send({ text: keyboard.value });
  keyboard.value = '';
}

function forwardKeyboard() {
  keyboard.addEventListener('keydown', (event) => sendKey('down', event));
  keyboard.addEventListener('keyup', (event) => sendKey('up', event));
  keyboard.addEventListener('paste', (event) => {
    event.preventDefault();
    const text = event.clipboardData?.getData('text/plain');
    if (text) send({ paste: text });
  });
  keyboard.addEventListener('compositionend', sendFieldText);
  keyboard.addEventListener('input', (event) => {
    if (!(event instanceof InputEvent && event.isComposing)) sendFieldText();
  });
}

/** Starts passing input on. Call it once, and only where the person may act. */
export function takeHands() {
  forwardMouse();
  forwardKeyboard();
  focusPage();
}
