// Passes the person's mouse, keyboard and clipboard to the page on the screen.

import { find, make } from './dom.js';
import { onMenu, send } from './server.js';

const [ALT, CONTROL, SHIFT] = [1, 2, 8];
const WHEEL_LINE_PX = 40;
const MENU_ROWS = 10;

const screen = find('screen', HTMLImageElement);
// Keys go to a hidden field, because only a field gets pastes and composed text.
const keyboard = find('keyboard', HTMLTextAreaElement);
const menu = find('menu', HTMLSelectElement);

/** The size of the remote page, in its own pixels. */
export const pageSize = { width: 1, height: 1 };
const lastPress = { x: 0, y: 0 };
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
  const x = ((event.clientX - box.left) * pageSize.width) / box.width;
  const y = ((event.clientY - box.top) * pageSize.height) / box.height;
  const { button, buttons, detail: clicks } = event;
  send({ mouse: { action, x, y, button, buttons, clicks, modifiers: modifiersOf(event), ...extra } });
}

function forwardMouse() {
  screen.addEventListener('mousedown', (event) => {
    event.preventDefault();
    if (!menu.hidden) return choose(-1);
    keyboard.focus({ preventScroll: true });
    Object.assign(lastPress, { x: event.offsetX + screen.offsetLeft, y: event.offsetY });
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
    const scale = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : WHEEL_LINE_PX;
    sendMouse('wheel', event, { delta_x: event.deltaX * scale, delta_y: event.deltaY * scale });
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
  keyboard.addEventListener('compositionend', sendFieldText);
  keyboard.addEventListener('input', (event) => {
    if (!(event instanceof InputEvent && event.isComposing)) sendFieldText();
  });
}

/** @param {import('./server.js').Menu} open */
function showMenu({ options, selected }) {
  menu.replaceChildren();
  for (const { label, group, disabled } of options) {
    if (group && menu.lastElementChild?.getAttribute('label') !== group) menu.append(make('optgroup', { label: group }));
    (group ? menu.lastElementChild : menu)?.append(make('option', { disabled: Boolean(disabled) }, label));
  }
  const rows = menu.querySelectorAll('*').length;
  Object.assign(menu, { size: Math.max(2, Math.min(rows, MENU_ROWS)), hidden: false, selectedIndex: selected });
  const right = screen.offsetLeft + screen.offsetWidth;
  menu.style.left = `${Math.max(0, Math.min(lastPress.x - 20, right - menu.offsetWidth))}px`;
  menu.style.top = `${Math.max(0, Math.min(lastPress.y + 12, screen.offsetHeight - menu.offsetHeight))}px`;
  menu.focus();
}

/** @param {number} choice */
function choose(choice) {
  menu.hidden = true;
  keyboard.focus({ preventScroll: true });
  send({ choice });
}

function standInForMenus() {
  onMenu(showMenu);
  menu.addEventListener('click', ({ target }) => {
    if (target instanceof HTMLOptionElement && !target.disabled) choose(target.index);
  });
  menu.addEventListener('keydown', (event) => {
    if (!['Enter', 'Tab', 'Escape'].includes(event.key)) return;
    event.preventDefault();
    choose(event.key === 'Escape' ? -1 : menu.selectedIndex);
  });
}

/** Starts passing input on. Call it once, and only where the person may act. */
export function takeHands() {
  forwardMouse();
  forwardKeyboard();
  standInForMenus();
  keyboard.focus({ preventScroll: true });
}
