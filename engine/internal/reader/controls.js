// A control as the host sees it. The short keys are those of wire.Control.

const MAX_VALUE_LENGTH = 100000;
const FIRST_OPTIONS = 6;

/**
 * @typedef {object} Control
 * @property {number} i id
 * @property {string} r role
 * @property {string} n name
 * @property {boolean} [fb] the name is a fallback
 * @property {boolean} [mu] the name was made up, and is nowhere on the page
 * @property {string} [t] visible text, where it differs
 * @property {boolean} [ic] shows no words
 * @property {string} [in] input kind
 * @property {string} [v] value
 * @property {string[]} [s] states
 * @property {string[]} [o] first options
 * @property {number} [oc] option count
 * @property {string} [e] validation problem
 * @property {string} [h] link address
 * @property {string} [fn] field name
 * @property {string} [g] the name of a radio's group
 * @property {number} [fm] form id
 * @property {boolean} [sb] submits its form
 */

/**
 * @param {Element} element
 * @param {string} role
 * @param {string} [name] the name, when the caller already has one
 * @returns {Control}
 */
function describeControl(element, role, name = accessibleName(element, role)) {
  /** @type {Control} */
  const control = { i: idOf(element), r: role, n: name || nearbyName(element, role) };
  if (!name) control.fb = true;
  const kind = inputKind(element, role);
  if (kind) describeField(control, element, kind);
  else if (CONTROL_ROLES.has(role)) describeAction(control, element);
  else if (!name && !shownText(element)) control.ic = true;
  const states = statesOf(element, kind);
  if (states.length > 0) control.s = states;
  const form = formOf(element);
  if (form) control.fm = idOf(form);
  return control;
}

/**
 * @param {Control} control
 * @param {Element} element
 */
function describeAction(control, element) {
  const text = shownText(element);
  if (text && text !== control.n) control.t = text;
  if (!text) control.ic = true;
  const isLink = element instanceof HTMLAnchorElement || element instanceof HTMLAreaElement;
  if (isLink) control.h = element.href.slice(0, MAX_NAME_LENGTH * 2);
  if (isSubmitButton(element)) control.sb = true;
}

/**
 * @param {Control} control
 * @param {Element} element
 * @param {string} kind
 */
function describeField(control, element, kind) {
  control.in = holdsPassword(element) ? 'password' : kind;
  control.fn = attr(element, 'name')?.slice(0, MAX_NEARBY_LENGTH) || undefined;
  control.e = problemOf(element) || undefined;
  if (kind === 'radio') control.g = groupName(element) || undefined;
  const hasValue = kind !== 'radio' && kind !== 'checkbox';
  if (hasValue) control.v = fieldValue(element, control.r).slice(0, MAX_VALUE_LENGTH) || undefined;
  if (element instanceof HTMLSelectElement) {
    control.o = optionsOf(element).slice(0, FIRST_OPTIONS).map(optionLabel);
    control.oc = optionsOf(element).length;
  }
}

/** @type {(select: HTMLSelectElement) => HTMLOptionElement[]} */
const optionsOf = (select) => [...select.options].filter((option) => !option.hidden);
/** @type {(option: HTMLOptionElement) => string} */
const optionLabel = (option) => squeeze(option.label).slice(0, MAX_NAME_LENGTH);

/**
 * What a field holds, as a person sees it. A password holds nothing.
 * @param {Element} element
 * @param {string} role
 * @returns {string}
 */
function fieldValue(element, role) {
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map(optionLabel).join(', ');
  if (element instanceof HTMLInputElement && element.files) {
    return [...element.files].map((file) => file.name).join(', ');
  }
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) {
    return holdsPassword(element) ? '' : element.value;
  }
  if (ownParts(element).length > 0) return textOfParts(ownParts(element));
  if (element instanceof HTMLElement && isEditor(element)) {
    return element.innerText.replaceAll('\uFEFF', '').replaceAll('\n\n', '\n').trim();
  }
  if (role === 'listbox') return selectAll(element, '[aria-selected=true]').map(shownText).join(', ');
  return attr(element, 'aria-valuetext') ?? attr(element, 'aria-valuenow') ?? shownText(element);
}

/**
 * @param {Element} element
 * @param {string} kind
 */
function statesOf(element, kind) {
  const states = [];
  const isMixed = attr(element, 'aria-checked') === 'mixed' ||
    kind === 'checkbox' && matches(element, ':indeterminate');
  if (attr(element, 'aria-pressed') === 'true') states.push('pressed');
  else if (isMixed) states.push('mixed');
  else if (isChecked(element)) states.push('checked');
  if (attr(element, 'aria-selected') === 'true') states.push('selected');
  const details = tagOf(element) === 'summary' ? parentOf(element) : null;
  const expanded = details instanceof HTMLDetailsElement ? String(details.open) : attr(element, 'aria-expanded');
  if (expanded === 'true') states.push('expanded');
  if (expanded === 'false') states.push('collapsed');
  if (isDisabled(element)) states.push('disabled');
  if (!kind) return states;
  if (element instanceof HTMLInputElement && element.value && holdsPassword(element)) states.push('filled');
  if (isReadOnly(element)) states.push('read-only');
  if (matches(element, ':required, [aria-required=true]')) states.push('required');
  const failsItsRules = matches(element, ':user-invalid') || matches(element, ':invalid') && !isEmptyRequired(element);
  if (failsItsRules || attr(element, 'aria-invalid') === 'true' || isMarkedWrong(element)) states.push('invalid');
  return states;
}

/** A class such as is-invalid or field_with_errors, but not one with a condition, such as invalid:border-red. */
const WRONG_CLASS =
  /(?:^|\s)(?!no[nt]?[-_]|ng-)(?:[\w-]*[-_])?(?:errors?|invalid|wrong)(?:[-_](?:input|field|state))?(?:\s|$)/i;

/**
 * Whether a class marks a field as wrong: its own, or that of a box around it and no other field.
 * @param {Element} field
 */
function isMarkedWrong(field) {
  let box = /** @type {Element | null} */ (field);
  for (let depth = 0; box && depth < 3; depth++, box = parentOf(box)) {
    const classes = attr(box, 'class');
    // Angular marks every empty required field from the start, and pages show that only once it has been visited.
    if (!classes || !WRONG_CLASS.test(classes) && !matches(box, '.ng-invalid.ng-touched:not(form)')) continue;
    return selectAll(box, 'input:not([type=hidden]), select, textarea').length <= 1 && !matches(box, 'form, body');
  }
  return false;
}

/** @param {Element} element */
function isEmptyRequired(element) {
  return 'validity' in element && element.validity instanceof ValidityState && element.validity.valueMissing;
}

/** @param {Element} element */
function problemOf(element) {
  if (attr(element, 'aria-invalid') === 'true') {
    const sources = [...referencedBy(element, 'aria-errormessage'), ...referencedBy(element, 'aria-describedby')];
    const message = sources.filter(isRendered).map(shownText).find(Boolean);
    if (message) return message;
  }
  return 'validationMessage' in element ? squeeze(String(element.validationMessage)).slice(0, MAX_NAME_LENGTH) : '';
}

/** @param {Element} radio */
function groupName(radio) {
  const group = lineage(radio).find((around) => matches(around, 'fieldset, [role=radiogroup]'));
  if (!group) return '';
  const legend = selectAll(group, ':scope > legend')[0];
  return accessibleName(group, 'listbox') || (legend ? squeeze(plainText(legend, 0)) : '');
}

/** How the last reading listed each element that has no role. @type {WeakMap<Element, Control>} */
const looseControls = new WeakMap();
/** The names that the last reading made up from a heading or a position, by id. @type {Map<number, string>} */
const namesByPlace = new Map();

/** @type {(element: Element) => boolean} */
const isContainer = (element) => (
  selectAll(element, 'a[href], button, input, select, [role=button], [role=menuitem]').length > 0);

/**
 * Describes any element, for a message or for a click on plain text.
 * @param {Element} element
 */
function describeAny(element) {
  const role = controlRole(element) || (partsOf(element).length > 0 ? 'group' : '');
  const listed = looseControls.get(element);
  const looseRole = () => listed?.r ?? (behaviourRole(element) || 'text');
  const control = role ? describeControl(element, role) :
    describeControl(element, looseRole(), listed && isContainer(element) ? listed.n : looseName(element));
  return control.n ? control : { ...control, n: namesByPlace.get(control.i) ?? '', mu: true };
}

/**
 * The name of an element with no role: its label, its heading, or its text.
 * @param {Element} element
 */
function looseName(element) {
  const heading = selectAll(element, 'h1, h2, h3, h4, h5, h6, [role=heading]').find(isRendered);
  const name = squeeze(attr(element, 'aria-label') ?? '') || heading && shownText(heading) ||
    accessibleName(element, 'clickable');
  // A lone symbol says less than a title.
  return /[\p{L}\p{N}]/u.test(name) ? name : squeeze(attr(element, 'title') ?? '') || name;
}
