// A select's list is drawn outside the page, so the live view shows a copy of it.

const MAX_MENU_OPTIONS = 5000;

/** @param {HTMLSelectElement} select */
function menuOptions(select) {
  return [...select.options].filter((option) => !option.hidden && getComputedStyle(option).display !== 'none').slice(0, MAX_MENU_OPTIONS);
}

/**
 * The list of a select that is open, or null.
 * @param {Element} element
 */
function openMenuOf(element) {
  if (!(element instanceof HTMLSelectElement) || !matches(element, ':open')) return null;
  if (getComputedStyle(element, '::picker(select)').appearance === 'base-select') return null; // the page draws this one
  const options = menuOptions(element);
  return {
    selected: options.findIndex((option) => option.selected),
    options: options.map((option) => ({
      label: squeeze(option.label).slice(0, MAX_LABEL_LENGTH),
      group: option.closest('optgroup')?.label.slice(0, MAX_LABEL_LENGTH),
      disabled: matches(option, ':disabled'),
    })),
  };
}

/**
 * Closes a select's list and picks the option at this position, if there is one.
 * @param {Element} element
 * @param {number} position
 */
function chooseFromMenu(element, position) {
  if (!(element instanceof HTMLSelectElement)) return false;
  element.blur();
  element.focus({ preventScroll: true });
  const option = menuOptions(element)[position];
  if (!option || option.selected || matches(option, ':disabled')) return false;
  option.selected = true;
  element.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  element.dispatchEvent(new Event('change', { bubbles: true }));
  return true;
}

/** The part of api.js that serves a person in the live view. */
function personApi() {
  return { openMenu: onElement(openMenuOf), chooseFromMenu: onElement(chooseFromMenu) };
}
