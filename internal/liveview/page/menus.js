// Stand-ins for what Chromium draws outside the page: a select's list, a field's suggestions and pickers.

import { find, make } from './dom.js';
import { focusPage, scale, screen } from './screen.js';
import { onMenu, send } from './server.js';

/**
 * @typedef {{ label: string, group?: string, disabled?: boolean }} MenuOption
 * @typedef {{ type: string, value: string, min?: string, max?: string, step?: string }} Picker
 * @typedef {{ x: number, y: number, width: number, height: number }} Box
 * @typedef {{ options: MenuOption[] | null, selected: number, suggests?: boolean, picker?: Picker, box: Box }} Menu
 */

const MENU_ROWS = 10;

const list = find('menu', HTMLSelectElement);
const picker = find('picker', HTMLInputElement);

/** Whether the list holds suggestions. The person goes on typing beside those, while a select's list takes over. */
let suggests = false;

/** @param {Menu | undefined} menu */
function showMenu(menu) {
  if (menu?.picker) return showPicker(menu.picker, menu.box);
  picker.hidden = true;
  if (menu) showList(menu);
  else if (suggests) list.hidden = true;
}

/** @param {Menu} menu */
function showList(menu) {
  list.replaceChildren();
  for (const { label, group, disabled } of menu.options ?? []) {
    const startsGroup = group && list.lastElementChild?.getAttribute('label') !== group;
    if (startsGroup) list.append(make('optgroup', { label: group }));
    const parent = group ? list.lastElementChild : list;
    parent?.append(make('option', { disabled: Boolean(disabled) }, label));
  }
  // A select of size 1 would be a dropdown.
  list.size = Math.max(2, Math.min(list.querySelectorAll('*').length, MENU_ROWS));
  list.selectedIndex = menu.selected;
  suggests = Boolean(menu.suggests);
  placeUnder(list, menu.box);
  if (!suggests) list.focus();
}

/**
 * @param {Picker} remote
 * @param {Box} box
 */
function showPicker({ type, value, min = '', max = '', step = '' }, box) {
  list.hidden = true;
  Object.assign(picker, { type, min, max, step, value });
  placeUnder(picker, box);
  picker.focus();
  try {
    picker.showPicker();
  } catch {
    // Too long after the click, a browser refuses. The person can still open it from the field.
  }
}

/**
 * @param {HTMLElement} standIn
 * @param {Box} box the remote control
 */
function placeUnder(standIn, box) {
  standIn.hidden = false;
  const left = Math.min(box.x * scale(), screen.offsetWidth - standIn.offsetWidth);
  const top = Math.min((box.y + box.height) * scale(), screen.offsetHeight - standIn.offsetHeight);
  standIn.style.left = `${screen.offsetLeft + Math.max(0, left)}px`;
  standIn.style.top = `${Math.max(0, top)}px`;
}

/** @param {number} choice a position in the list, or -1 for none */
function choose(choice) {
  list.hidden = true;
  focusPage();
  send({ choice });
}

/** Closes what is open, and says whether the press that does so is used up by it, as on a select's list. */
export function closeMenus() {
  const takesPress = !list.hidden && !suggests;
  if (takesPress) choose(-1);
  list.hidden = true;
  picker.hidden = true;
  return takesPress;
}

/** Moves the keyboard into the suggestions, and says whether there are any. */
export function enterSuggestions() {
  if (list.hidden || !suggests) return false;
  list.selectedIndex = 0;
  list.focus();
  return true;
}

/** Makes the stand-ins respond. */
export function takeMenus() {
  onMenu(showMenu);
  list.addEventListener('click', ({ target }) => {
    if (target instanceof HTMLOptionElement && !target.disabled) choose(target.index);
  });
  list.addEventListener('keydown', (event) => {
    if (!['Enter', 'Tab', 'Escape'].includes(event.key)) return;
    event.preventDefault();
    choose(event.key === 'Escape' ? -1 : list.selectedIndex);
  });
  picker.addEventListener('change', () => send({ pick: picker.value }));
  picker.addEventListener('keydown', (event) => {
    if (!['Enter', 'Escape'].includes(event.key)) return;
    closeMenus();
    focusPage();
  });
}
