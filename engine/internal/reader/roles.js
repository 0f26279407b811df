// What kind of control an element is.

const CONTROL_ROLES = new Set([
  'button', 'checkbox', 'combobox', 'link', 'listbox', 'menuitem', 'menuitemcheckbox', 'menuitemradio', 'option',
  'radio', 'searchbox', 'slider', 'spinbutton', 'switch', 'tab', 'textbox', 'treeitem',
]);
const TOGGLE_ROLES = new Set(['checkbox', 'menuitemcheckbox', 'menuitemradio', 'radio', 'switch']);
const HAND_CURSORS = new Set(['pointer', 'grab', 'move']);
const FIELD_ROLES = new Set(['combobox', 'listbox', 'searchbox', 'slider', 'spinbutton', 'textbox']);

/** @type {Record<string, string>} */
const INPUT_ROLES = {
  button: 'button', checkbox: 'checkbox', color: 'color', date: 'date', 'datetime-local': 'datetime', file: 'file',
  hidden: '', image: 'button', month: 'month', number: 'spinbutton', radio: 'radio', range: 'slider', reset: 'button',
  search: 'searchbox', submit: 'button', time: 'time', week: 'week',
};

/** What the page's scripts listen for on an element, as the debugger reported it. @type {WeakMap<Element, string>} */
const listenerRoles = new WeakMap();

/** @param {Element} element */
function explicitRole(element) {
  const role = attr(element, 'role');
  return role ? role.trim().split(/\s+/)[0].toLowerCase() : '';
}

/** @param {Element} element */
function isEditor(element) {
  const editable = attr(element, 'contenteditable');
  if (editable === null) return document.designMode === 'on' && tagOf(element) === 'body';
  return editable !== 'false' && matches(element, ':read-write');
}

/** @param {Element} element */
function nativeRole(element) {
  if (element instanceof HTMLInputElement) {
    const role = INPUT_ROLES[element.type] ?? 'textbox';
    return element.list && ['textbox', 'searchbox', 'spinbutton'].includes(role) ? 'combobox' : role;
  }
  if (element instanceof HTMLSelectElement) return element.multiple || element.size > 1 ? 'listbox' : 'combobox';
  switch (tagOf(element)) {
    case 'a':
    case 'area':
      return attr(element, 'href') !== null || attr(element, 'xlink:href') !== null ? 'link' : '';
    case 'button':
    case 'summary':
      return 'button';
    case 'textarea':
      return 'textbox';
    default:
      return isEditor(element) ? 'textbox' : '';
  }
}

/**
 * The role of an element that its markup makes a control, or ''.
 * @param {Element} element
 */
function controlRole(element) {
  const role = explicitRole(element);
  return CONTROL_ROLES.has(role) ? role : nativeRole(element);
}

/**
 * The role of an element that only its behaviour makes a control, or ''.
 * @param {Element} element
 * @param {string} [cursor] one of HAND_CURSORS, if it starts at this element
 */
function behaviourRole(element, cursor) {
  const tag = tagOf(element);
  if (tag === 'html' || tag === 'body' || tag === 'form') return '';
  if (element instanceof HTMLLabelElement && element.control) return '';
  const heard = listenerRoles.get(element) ?? '';
  if (attr(element, 'draggable') === 'true') return 'draggable';
  if (heard === 'dropzone') return heard;
  // A framework may listen for a canvas from far above, so any that is larger than an icon can be pointed at.
  if (tag === 'canvas' && (heard || cursor || element.clientHeight > MAX_ICON_SIDE)) return 'canvas';
  if (cursor) return cursor === 'pointer' ? 'clickable' : 'draggable';
  return heard === 'typing' ? '' : heard;
}

/**
 * A list of like items, whose listener is for each of them.
 * @param {Element} element
 */
function isList(element) {
  const items = childrenOf(element).filter((child) => child instanceof Element);
  if (['ul', 'ol', 'tbody'].includes(tagOf(element))) return items.length > 0;
  const kindOf = (/** @type {Element} */ item) => `${tagOf(item)}.${attr(item, 'class')?.split(' ')[0] ?? ''}`;
  return items.length > 2 && getComputedStyle(element).cursor !== 'pointer' &&
    items.every((item) => kindOf(item) === kindOf(items[0])) &&
    getComputedStyle(items[0]).display !== 'inline';
}

/**
 * How a control is filled: an input's type, 'textarea', 'select', 'editor', or ''.
 * @param {Element} element
 * @param {string} role
 */
function inputKind(element, role) {
  if (element instanceof HTMLInputElement) return INPUT_ROLES[element.type] === 'button' ? '' : element.type;
  if (element instanceof HTMLTextAreaElement) return 'textarea';
  if (role === 'group' || isPart(element)) return 'parts';
  if (isEditor(element)) return 'editor';
  if (role === 'combobox' || role === 'listbox' || attr(element, 'aria-haspopup') === 'listbox') return 'select';
  if (role === 'slider' || role === 'spinbutton') return 'range';
  if (TOGGLE_ROLES.has(role)) return role.endsWith('radio') ? 'radio' : 'checkbox';
  return '';
}

/** @type {WeakSet<Element>} */
const passwordFields = new WeakSet();

/**
 * A field stays a password after a "show password" button changes its type.
 * @param {Element} element
 */
function holdsPassword(element) {
  if (!(element instanceof HTMLInputElement)) return false;
  const masked = element.type === 'password' ||
    /-password\b/.test(element.autocomplete) && element.name.includes('pass') ||
    getComputedStyle(element).getPropertyValue('-webkit-text-security') !== 'none';
  if (masked) passwordFields.add(element);
  return passwordFields.has(element);
}

/** @param {Element} element */
function isDisabled(element) {
  return matches(element, ':disabled') || Element.prototype.closest.call(element, '[aria-disabled=true]') !== null;
}

/** @param {Element} element */
function isReadOnly(element) {
  return attr(element, 'aria-readonly') === 'true' ||
    (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) && element.readOnly;
}

/** @param {Element} element */
function isChecked(element) {
  if (element instanceof HTMLInputElement && ['checkbox', 'radio'].includes(element.type)) return element.checked;
  return attr(element, 'aria-checked') === 'true' || attr(element, 'aria-pressed') === 'true';
}

/** @param {Element} element */
function isSubmitButton(element) {
  return (element instanceof HTMLButtonElement || element instanceof HTMLInputElement) &&
    element.form !== null && ['submit', 'image'].includes(element.type);
}

/**
 * @param {Element} element
 * @returns {Element | null}
 */
function formOf(element) {
  if ('form' in element && element.form instanceof HTMLFormElement) return element.form;
  return Element.prototype.closest.call(element, 'form');
}

/**
 * Each root's labels by their control, kept until the running call ends.
 * @type {Map<Node, Map<Element, HTMLLabelElement[]>>}
 */
const labelsByRoot = new Map();

/**
 * An element's own `labels` searches the whole document, which makes a long table quadratic.
 * @param {Element} element
 */
function labelsOf(element) {
  const root = rootOf(element);
  let labels = labelsByRoot.get(root);
  if (!labels) {
    if (labelsByRoot.size === 0) void Promise.resolve().then(() => labelsByRoot.clear());
    labels = new Map();
    for (const label of root.querySelectorAll('label')) {
      if (label.control) labels.set(label.control, [...labels.get(label.control) ?? [], label]);
    }
    labelsByRoot.set(root, labels);
  }
  return labels.get(element) ?? [];
}
