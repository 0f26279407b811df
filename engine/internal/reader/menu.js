// Chromium draws a select's list, a field's suggestions and its pickers outside the page, where no
// picture shows them. The live view shows stand-ins, and these are their way to the page.

const MAX_MENU_OPTIONS = 5000;
const MAX_SUGGESTIONS = 100;
/** Text that is longer than this is prose, and no stand-in for a button. */
const MAX_PRESSED_TEXT = 60;

/**
 * The options that the last menu listed, so that a choice means what the person saw.
 * @type {HTMLOptionElement[]}
 */
let menuOptions = [];

/**
 * What is open on the focused element, or null.
 * @param {Element} element
 * @param {'press' | 'release' | 'edit' | 'key'} moment what the person has just done
 */
function openMenuOf(element, moment) {
  let menu = null;
  if (element instanceof HTMLSelectElement && moment !== 'release') menu = listOf(element);
  if (element instanceof HTMLInputElement && moment !== 'press') menu = pickerOf(element);
  if (element instanceof HTMLInputElement && ['release', 'edit'].includes(moment)) menu ??= suggestionsOf(element);
  if (!menu) return null;
  const { x, y, width, height } = rectOf(element);
  return { ...menu, box: { x, y, width, height } };
}

/** @param {HTMLSelectElement} select */
function listOf(select) {
  const drawnByThePage = getComputedStyle(select, '::picker(select)').appearance === 'base-select';
  if (!matches(select, ':open') || drawnByThePage) return null;
  menuOptions = optionsOf(select).filter((option) => getComputedStyle(option).display !== 'none');
  menuOptions = menuOptions.slice(0, MAX_MENU_OPTIONS);
  return {
    selected: menuOptions.findIndex((option) => option.selected),
    options: menuOptions.map((option) => ({
      label: squeeze(option.label).slice(0, MAX_LABEL_LENGTH),
      group: option.closest('optgroup')?.label.slice(0, MAX_LABEL_LENGTH),
      disabled: matches(option, ':disabled'),
    })),
  };
}

/** @param {HTMLInputElement} input */
function pickerOf(input) {
  if (!(input.type in PICKER_FORMATS) || !matches(input, ':open')) return null;
  closePopUp(input);
  const { type, value, min, max, step } = input;
  return { selected: -1, picker: { type, value, min, max, step } };
}

/** @param {HTMLInputElement} input */
function suggestionsOf(input) {
  if (!input.list || input.type in PICKER_FORMATS || isReadOnly(input)) return null;
  const typed = input.value.toLowerCase();
  const fits = (/** @type {HTMLOptionElement} */ { value, label, disabled }) => (
    !disabled && value !== '' && value !== input.value && `${value}\n${label}`.toLowerCase().includes(typed)
  );
  menuOptions = [...input.list.options].filter(fits).slice(0, MAX_SUGGESTIONS);
  const options = menuOptions.map(({ value }) => ({ label: value.slice(0, MAX_LABEL_LENGTH) }));
  return options.length > 0 ? { selected: -1, suggests: true, options } : null;
}

/**
 * Chromium's own pop-up would take the keys that follow. It closes when its field loses the focus.
 * @param {HTMLElement} field
 */
function closePopUp(field) {
  field.blur();
  field.focus({ preventScroll: true });
}

/** @param {Element} field */
function announceChange(field) {
  field.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  field.dispatchEvent(new Event('change', { bubbles: true }));
  return true;
}

/**
 * Closes the menu and takes the option at this position, if there is one.
 * @param {Element} element
 * @param {number} position
 */
function chooseFromMenu(element, position) {
  const option = menuOptions[position];
  if (element instanceof HTMLInputElement) {
    return Boolean(option && element.list?.contains(option)) && pickValue(element, option.value);
  }
  if (!(element instanceof HTMLSelectElement)) return false;
  closePopUp(element);
  if (!option || !element.contains(option) || option.selected || matches(option, ':disabled')) return false;
  option.selected = true;
  return announceChange(element);
}

/**
 * Gives a field the value that was chosen in its picker or among its suggestions.
 * @param {Element} element
 * @param {string} value
 */
function pickValue(element, value) {
  const offersValues = element instanceof HTMLInputElement && (element.type in PICKER_FORMATS || element.list);
  if (!offersValues || isReadOnly(element)) return false;
  element.value = value;
  return announceChange(element);
}

/** @param {Element} list a select, a list box that the page draws itself, or a number field */
function chosenLabels(list) {
  if (list instanceof HTMLInputElement && list.type === 'number') return [list.value];
  if (list instanceof HTMLSelectElement) return [...list.selectedOptions].map(optionLabel);
  return selectAll(list, '[aria-selected=true]').map(shownText);
}

/** The part of api.js that serves a person in the live view. */
function personApi() {
  return {
    openMenu: onElement(openMenuOf),
    chooseFromMenu: onElement(chooseFromMenu),
    pickValue: onElement(pickValue),
    chosenLabels: onElement(chosenLabels),
    anythingAt: (/** @type {Point} */ { x, y }) => describeFocus(elementAt(x, y) ?? null),
    shortText: onElement((element) => (shownText(element).length > MAX_PRESSED_TEXT ? '' : shownText(element))),
  };
}
