// The page's side of filling a field. The keys and clicks themselves come from the engine.

/**
 * Inputs that Chromium edits in a pop-up of its own, with an example of the value each takes.
 * @type {Record<string, string>}
 */
const PICKER_FORMATS = {
  color: '#1a2b3c', date: '2025-01-31', 'datetime-local': '2025-01-31T13:45', month: '2025-01', range: '5',
  time: '13:45', week: '2025-W05',
};
const MAX_LISTED_CHOICES = 12;

/**
 * How to give a control a value.
 * @typedef {object} FillPlan
 * @property {string} [how] type, edit, relay, keys, parts, assign, click, open, step or none
 * @property {number} [target] the element to click, where that is not the control itself
 * @property {Label[]} [labels] what assigning activates
 * @property {string} [problem]
 * @property {string} [remedy] a wire.Remedy for the problem
 * @property {string[]} [choices] the items of a value that is a list
 * @property {TypedPart[]} [parts]
 * @property {boolean} [suggests] the field may answer typing with a list, a little later
 * @property {boolean} [answers] the page may answer typing in some other way
 * @property {boolean} [password]
 * @property {string} [origin]
 */

/** @param {string} value */
function parseSwitch(value) {
  if (/^(?:true|yes|on|checked|1)$/i.test(value.trim())) return true;
  return /^(?:false|no|off|unchecked|0)$/i.test(value.trim()) ? false : undefined;
}

/**
 * @param {Element} element
 * @param {string} value
 * @returns {FillPlan}
 */
function planFill(element, value) {
  const password = element instanceof HTMLInputElement && element.type === 'password';
  return { ...planByKind(element, value), password, origin };
}

/** What each field held before it was last filled. @type {WeakMap<Element, string>} */
const heldBeforeFill = new WeakMap();

/**
 * @param {Element} element
 * @param {string} value
 * @returns {FillPlan}
 */
function planByKind(element, value) {
  const isSwitch = attr(element, 'aria-pressed') !== null;
  const kind = inputKind(element, describeAny(element).r) || (isSwitch ? 'checkbox' : '');
  if (!kind) return { problem: 'takes no value; click it instead' };
  if (kind === 'file') return { problem: 'takes files', remedy: 'upload' };
  if (kind === 'checkbox' || kind === 'radio') return planToggle(element, kind, value);
  if (element instanceof HTMLSelectElement) return planSelect(element, value);
  // A list that cannot be searched keeps a field for its focus, which takes no text.
  const isLocked = attr(element, 'aria-readonly') === 'true' && attr(element, 'inputmode') !== 'none';
  const onlyOpens = isReadOnly(element) && explicitRole(element) === 'combobox' && !isLocked;
  if (kind === 'select' || onlyOpens) return { how: 'open', choices: listedChoices(value) };
  if (isReadOnly(element) && !element.hasAttribute('onfocus')) {
    return { problem: 'is read-only; if it opens a picker, click it' };
  }
  if (kind === 'parts') return planParts(ownParts(element), value);
  if (kind === 'editor') return { how: 'edit' };
  const editor = editorAround(element);
  if (editor) return { how: 'relay', target: idOf(editor) };
  if (kind === 'range' && !(element instanceof HTMLInputElement)) return { how: 'step' };
  if (kind in PICKER_FORMATS) return planPicker(/** @type {HTMLInputElement} */ (element), value);
  return planTyping(/** @type {HTMLInputElement} */ (element), kind, value);
}

/**
 * @param {HTMLInputElement} field or a textarea
 * @param {string} kind
 * @param {string} value
 * @returns {FillPlan}
 */
function planTyping(field, kind, value) {
  heldBeforeFill.set(field, field.value);
  const suggests = matches(field, SUGGESTING_FIELD);
  const choices = suggests && kind !== 'textarea' ? listedChoices(value) : [];
  if (choices.length > 0) return { how: 'type', suggests, choices };
  if (kind !== 'textarea' && /[\r\n]/.test(value)) {
    return { problem: 'holds one line, and the value has a line break', remedy: 'press-key' };
  }
  const boxes = codeBoxesFrom(field);
  if (boxes.length > 0 && boxes.length === [...value].length) {
    return { how: 'parts', parts: boxes.map((box, i) => ({ id: idOf(box), keys: [...value][i] })) };
  }
  if (kind === 'number' && !Number.isFinite(Number(value))) return { problem: 'takes a number, such as 12.5' };
  if (field.maxLength >= 0 && value.length > field.maxLength && kind !== 'number') {
    const problem = `takes at most ${field.maxLength} characters (maxlength), and the value has ${value.length}`;
    return { problem, remedy: 'fill-several' };
  }
  if (!suggests && onlyCatchesKeys(field)) return { how: 'keys', target: idOf(surfaceOfCatcher(field)) };
  return { how: 'type', suggests, answers: listenerRoles.has(field) || kind === 'search' };
}

const SUGGESTING_FIELD =
  '[role=combobox], [aria-autocomplete=list], [aria-autocomplete=both], [class*=autocomplete], [class*=typeahead]';

/**
 * What a person would click to type into such a field: itself, or for a console's off the page, the box around it.
 * @param {Element} field
 */
function surfaceOfCatcher(field) {
  const isConsole = !formOf(field) && isOffPage(field, getComputedStyle(field));
  const box = lineage(field).slice(1, 3).find((around) => hasRoom(around) && !matches(around, 'body, html'));
  return (isConsole && box) || field;
}

/**
 * A field that nobody can see is there to catch keys for something else.
 * @param {Element} field
 */
function onlyCatchesKeys(field) {
  const style = getComputedStyle(field);
  return style.opacity === '0' || isScreenReaderOnly(field, style) || isOffPage(field, style) ||
    Math.max(field.clientWidth, field.clientHeight) <= 2;
}

/**
 * @param {Element} element
 * @param {string} kind
 * @param {string} value
 * @returns {FillPlan}
 */
function planToggle(element, kind, value) {
  const wanted = parseSwitch(value);
  if (kind === 'radio') {
    const group = radiosBeside(element);
    const namesOf = (/** @type {Element} */ radio) => [describeAny(radio).n, attr(radio, 'value') ?? ''];
    const named = wanted === undefined ? bestMatch(group, value, namesOf) : element;
    if (!named) {
      return { problem: `has no such choice; the choices are ${listChoices(group.map((radio) => namesOf(radio)[0]))}` };
    }
    if (wanted === false && isChecked(element)) return { problem: 'cannot be cleared; choose another in its group' };
    return wanted === false || isChecked(named) ? { how: 'none' } : { how: 'click', target: idOf(named) };
  }
  if (wanted === undefined) return { problem: 'takes "true" or "false"' };
  return isChecked(element) === wanted ? { how: 'none' } : { how: 'click', target: idOf(element) };
}

/**
 * @param {HTMLSelectElement} select
 * @param {string} value
 * @returns {FillPlan}
 */
function planSelect(select, value) {
  const chosen = chooseOptions(select, value);
  if (!chosen) {
    const labels = optionsOf(select).map(optionLabel);
    const near = labels.filter((label) => label.toLowerCase().includes(value.trim().toLowerCase()));
    const listed = near.length > 0 ? `the nearest are ${listChoices(near)}` : `its options are ${listChoices(labels)}`;
    const remedy = labels.length > MAX_LISTED_CHOICES ? 'read-within' : undefined;
    return { problem: `has no single option like that; ${listed}`, remedy };
  }
  if (chosen.some((option) => matches(option, ':disabled'))) return { problem: 'has that option disabled' };
  // With no button to press afterwards, choosing is the action.
  const actsAtOnce = attr(select, 'onchange') !== null || !select.form || defaultButtonOf(select).length === 0;
  const labels = chosen.map((option) => ({ text: optionLabel(option), link: true }));
  return { how: 'assign', labels: actsAtOnce ? labels : [] };
}

/**
 * The options a value names, by label or value. A multiple select takes a JSON list, or one split by commas or lines.
 * @param {HTMLSelectElement} select
 * @param {string} value
 * @returns {HTMLOptionElement[] | undefined}
 */
function chooseOptions(select, value) {
  const find = (/** @type {string} */ wanted) => (
    bestMatch(optionsOf(select), wanted, (option) => [optionLabel(option), option.value]));
  const whole = find(value);
  if (whole || !select.multiple) return whole && [whole];
  const isList = listedChoices(value).length > 0 || value.trim() === '[]';
  const wanted = isList ? listedChoices(value) : splitChoices(value, ',');
  const options = wanted.flatMap((part) => find(part) ?? []);
  return options.length === wanted.length ? options : undefined;
}

/**
 * The choice with this label, else with this value, else the only one whose label holds the words.
 * @template T
 * @param {T[]} choices
 * @param {string} wanted
 * @param {(choice: T) => string[]} namesOf its label, then its value
 * @returns {T | undefined}
 */
function bestMatch(choices, wanted, namesOf) {
  const named = choices.map((choice) => ({ choice, names: namesOf(choice) }));
  const folded = squeeze(wanted).toLowerCase();
  const exact = named.find(({ names }) => names[0] === wanted) ?? named.find(({ names }) => names[1] === wanted) ??
    named.find(({ names }) => names[0].toLowerCase() === folded) ??
    named.find(({ names }) => names[1]?.toLowerCase() === folded);
  if (exact || !folded) return exact?.choice;
  const words = (/** @type {string} */ text) => ` ${text.replace(/[^\p{L}\p{N}]+/gu, ' ').trim()} `;
  const partial = named.filter(({ names }) => words(names[0].toLowerCase()).includes(words(folded)));
  return partial.length === 1 ? partial[0].choice : undefined;
}

/** @param {string[]} labels */
function listChoices(labels) {
  const listed = labels.slice(0, MAX_LISTED_CHOICES).map((label) => `'${label}'`).join(', ');
  return labels.length > MAX_LISTED_CHOICES ? `${listed} and ${labels.length - MAX_LISTED_CHOICES} more` : listed;
}

/**
 * Tries the value on a copy, so that a bad one leaves the field as it was.
 * @param {HTMLInputElement} input
 * @param {string} value
 * @returns {FillPlan}
 */
function planPicker(input, value) {
  const copy = /** @type {HTMLInputElement} */ (input.cloneNode());
  copy.value = value.trim();
  if (input.type === 'range') {
    if (value.trim() !== '' && Number(copy.value) === Number(value)) return { how: 'assign' };
    return { problem: `takes a number from ${input.min || 0} to ${input.max || 100} in steps of ${input.step || 1}` };
  }
  const fits = input.type === 'color' ? /^#[0-9a-f]{6}$/i.test(value.trim()) : copy.value !== '' || value === '';
  return fits ? { how: 'assign' } : { problem: `takes a value written like ${PICKER_FORMATS[input.type]}` };
}

/**
 * Sets a select or a picker, which no key can do reliably, and sends the events a person's choice would.
 * @param {Element} element
 * @param {string} value
 */
function assign(element, value) {
  if (element instanceof HTMLElement) element.focus({ preventScroll: true });
  if (element instanceof HTMLSelectElement) {
    const chosen = chooseOptions(element, value) ?? [];
    if (element.multiple) for (const option of element.options) option.selected = chosen.includes(option);
    else if (chosen[0]) chosen[0].selected = true;
  } else if (element instanceof HTMLInputElement) {
    element.value = value.trim();
  }
  const assigned = heldBy(element);
  element.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  element.dispatchEvent(new Event('change', { bubbles: true }));
  return assigned;
}

/**
 * Focuses a field and selects what it holds, so that typing replaces it.
 * @param {Element} element
 */
function selectContent(element) {
  if (!(element instanceof HTMLElement)) return { problem: 'takes no text' };
  holdsPassword(element);
  element.focus({ preventScroll: true });
  if (!hasFocus(element)) return { problem: 'does not take the keyboard focus' };
  if (isReadOnly(element)) return { problem: 'is read-only' };
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) element.select();
  else getSelection()?.selectAllChildren(element);
  return { text: heldBy(element) };
}

/**
 * Replaces a textarea's selection in one step.
 * @param {Element} element
 * @param {string} text
 */
function paste(element, text) {
  if (!(element instanceof HTMLTextAreaElement)) return false;
  element.setRangeText(text, element.selectionStart, element.selectionEnd, 'end');
  const event = new InputEvent('input', { bubbles: true, composed: true, inputType: 'insertFromPaste', data: text });
  return element.dispatchEvent(event);
}

/** @param {Element} element */
function hasFocus(element) {
  const focused = focusedElement();
  if (!focused) return false;
  return lineage(focused).includes(element) || isEditor(focused) && lineage(element).includes(focused);
}

/**
 * What a field really holds, a password too: the engine compares it and never passes it on.
 * @param {Element} element
 */
function heldBy(element) {
  const role = controlRole(element);
  if (TOGGLE_ROLES.has(role) || attr(element, 'aria-pressed') !== null) return String(isChecked(element));
  if (element instanceof HTMLInputElement) return element.value;
  return role === 'slider' || role === 'spinbutton' ? attr(element, 'aria-valuenow') ?? '' : fieldValue(element, role);
}

/**
 * Sends the change event that leaving the field would, without leaving it: that would close its suggestions.
 * @param {Element} element
 */
function commitTyping(element) {
  const committed = heldBy(element);
  element.dispatchEvent(new Event('change', { bubbles: true }));
  const stop = new AbortController();
  rootOf(element).addEventListener('change', (event) => {
    if (event.target !== element || !event.isTrusted) return;
    stop.abort();
    if (heldBy(element) === committed) event.stopImmediatePropagation(); // the page has had this one
  }, { capture: true, signal: stop.signal });
}
