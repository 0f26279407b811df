// Accessible names (W3C accname 1.2), and what stands in when a control has none.

const MAX_NAME_LENGTH = 2000;
const MAX_NAME_DEPTH = 60;
const MAX_NEARBY_LENGTH = 60;
const UNSPOKEN_TAGS = new Set(['script', 'style', 'noscript', 'template', 'title', 'desc', 'defs', 'datalist', 'head']);

/**
 * @typedef {object} Naming
 * @property {Set<Element>} seen elements already used, so that none is used twice
 * @property {boolean} referenced inside an aria-labelledby target, where further references are ignored
 * @property {boolean} withHidden the starting element is hidden, so hidden text counts
 * @property {number} depth
 */

/**
 * @param {Element} element
 * @param {string} role
 */
function accessibleName(element, role) {
  const naming = { seen: new Set([element]), referenced: false, withHidden: false, depth: 0 };
  const fromContent = !FIELD_ROLES.has(role) && role !== 'group' && !isEditor(element);
  const name = squeeze(authoredName(element, naming)) || (fromContent ? squeeze(contentName(element, naming)) : '') ||
    squeeze(attr(element, 'title') ?? '') ||
    squeeze(attr(element, 'placeholder') ?? attr(element, 'aria-placeholder') ?? '');
  return name.slice(0, MAX_NAME_LENGTH);
}

/**
 * The name an author gave in so many words: by ARIA, a label or an attribute.
 * @param {Element} element
 * @param {Naming} naming
 * @returns {string}
 */
function authoredName(element, naming) {
  if (!naming.referenced && attr(element, 'aria-labelledby')) {
    const name = referencedBy(element, 'aria-labelledby').map((source) => {
      const withHidden = !isRendered(source) || attr(source, 'aria-hidden') === 'true';
      const inner = { ...naming, seen: new Set(naming.seen), referenced: true, withHidden };
      return source === element ? attr(element, 'aria-label') ?? contentName(element, inner) : partName(source, inner);
    }).join(' ');
    if (name.trim()) return name;
  }
  const label = attr(element, 'aria-label');
  if (label?.trim()) return label;
  return hostLanguageName(element, naming);
}

/**
 * @param {Element} element
 * @param {Naming} naming
 */
function hostLanguageName(element, naming) {
  // A label counts even while a menu or dialog has the page behind it marked aria-hidden.
  const labelled = labelsOf(element).filter((label) => !naming.seen.has(label)).map((label) => {
    naming.seen.add(label);
    return attr(label, 'aria-label') || contentName(label, { ...naming, withHidden: false, depth: 0 });
  }).join(' ');
  if (labelled.trim()) return labelled;
  if (element instanceof HTMLInputElement) {
    if (element.type === 'image') {
      return attr(element, 'alt') || attr(element, 'value') || attr(element, 'title') || 'Submit';
    }
    if (element.type === 'submit') return attr(element, 'value') ?? 'Submit';
    if (element.type === 'reset') return attr(element, 'value') ?? 'Reset';
    return element.type === 'button' ? element.value : '';
  }
  if (element instanceof HTMLImageElement || element instanceof HTMLAreaElement) return element.alt;
  if (element instanceof SVGElement) return element.querySelector(':scope > title')?.textContent ?? '';
  return '';
}

/**
 * What an element adds to the name of a control that holds or references it.
 * @param {Element} element
 * @param {Naming} naming
 * @returns {string}
 */
function partName(element, naming) {
  if (naming.seen.has(element) || naming.depth > MAX_NAME_DEPTH || UNSPOKEN_TAGS.has(tagOf(element))) return '';
  naming.seen.add(element);
  const style = getComputedStyle(element);
  if (!naming.withHidden && (style.display === 'none' || attr(element, 'aria-hidden') === 'true')) return '';
  if (tagOf(element) === 'br') return ' ';
  const inner = { ...naming, depth: naming.depth + 1 };
  const role = controlRole(element);
  if (FIELD_ROLES.has(role)) return ` ${fieldValue(element, role)} `;
  const authored = ['none', 'presentation'].includes(explicitRole(element)) ? '' : authoredName(element, inner);
  if (authored.trim()) return ` ${authored} `;
  const content = contentName(element, inner);
  const lacksAlt = element instanceof HTMLImageElement && attr(element, 'alt') === null;
  const title = lacksAlt || role || naming.referenced ? attr(element, 'title') : null;
  if (!content.trim() && title) return ` ${title} `;
  return style.display === 'inline' ? content : ` ${content} `;
}

/**
 * @param {Element} element
 * @param {Naming} naming
 */
function contentName(element, naming) {
  // Everything in a control that shows only on hover is hidden with it, and still names it.
  const spoken = naming.depth === 0 || naming.withHidden || sharesVisibility(element);
  let name = generatedText(element, '::before');
  for (const child of childrenOf(element)) {
    if (child instanceof Text) name += spoken ? child.data : '';
    else if (child instanceof Element) name += partName(child, { ...naming, depth: naming.depth + 1 });
    if (name.length > MAX_NAME_LENGTH * 4) break;
  }
  return name + generatedText(element, '::after');
}

/** @param {Element} element */
function sharesVisibility(element) {
  if (getComputedStyle(element).visibility === 'visible') return true;
  const control = lineage(element).find(controlRole);
  return control !== undefined && getComputedStyle(control).visibility !== 'visible';
}

/**
 * The text of a ::before or ::after box, or its alternative after a slash.
 * @param {Element} element
 * @param {string} pseudo
 */
function generatedText(element, pseudo) {
  const style = getComputedStyle(element, pseudo);
  const content = style.content;
  if (content === 'none' || content === 'normal' || style.display === 'none') return '';
  if (style.visibility !== 'visible' && getComputedStyle(element).visibility === 'visible') return '';
  const pieces = [...content.matchAll(/url\("(?:[^"\\]|\\.)*"\)|"(?:[^"\\]|\\.)*"|\//g)].map(([piece]) => piece);
  const text = pieces.slice(pieces.lastIndexOf('/') + 1).filter((piece) => piece.startsWith('"'))
    .map((piece) => piece.slice(1, -1)).join('')
    .replace(/\\([0-9a-f]{1,6} ?|.)/g, (_, escaped) => (/^[0-9a-f]/.test(escaped) ? ' ' : escaped));
  return style.display === 'inline' ? text : ` ${text} `;
}

/**
 * The words a sighted person reads on an element, which may differ from its name.
 * @param {Element} element
 */
function shownText(element) {
  if (element instanceof HTMLInputElement) return INPUT_ROLES[element.type] === 'button' ? squeeze(element.value) : '';
  return squeeze(plainText(element, 0)).slice(0, MAX_NAME_LENGTH);
}

/**
 * @param {Element} element
 * @param {number} depth
 */
function plainText(element, depth) {
  let text = '';
  for (const child of childrenOf(element)) {
    if (child instanceof Text) text += child.data;
    if (text.length > MAX_NAME_LENGTH * 4) break;
    if (!(child instanceof Element) || depth > MAX_NAME_DEPTH) continue;
    const tag = tagOf(child);
    if (UNSPOKEN_TAGS.has(tag) || tag === 'select' || tag === 'textarea') continue;
    const style = getComputedStyle(child);
    if (style.display === 'none' || isScreenReaderOnly(child, style)) continue;
    const inner = plainText(child, depth + 1);
    text += style.display === 'inline' && tag !== 'br' ? inner : ` ${inner} `;
  }
  return text;
}

/**
 * A name for a control that has none: its own words, nearby text, then its field name.
 * The reading supplies the heading and the position, which it alone knows.
 * @param {Element} element
 * @param {string} role
 */
function nearbyName(element, role) {
  if (!inputKind(element, role) && role !== 'dropzone') {
    const titled = selectAll(element, '[title]')[0];
    return shownText(element) || squeeze(titled ? attr(titled, 'title') ?? '' : '') || nameWithoutWords(element);
  }
  if (tagOf(element) === 'body') return squeeze(frameElement ? attr(frameElement, 'title') ?? '' : '');
  const sides = TOGGLE_ROLES.has(role) ? [nextSiblingOf, previousSiblingOf] : [previousSiblingOf];
  const cell = TOGGLE_ROLES.has(role) ? Element.prototype.closest.call(element, 'td, th') : null;
  for (const at of lineage(element).slice(0, 3).concat(cell ?? [])) {
    for (const step of sides) {
      const text = textBeside(at, step);
      if (text) return text;
    }
  }
  // A list that the page draws shows its value or its purpose, and which of them cannot be told.
  const isDrawnList = role === 'combobox' && inputKind(element, role) === 'select' && tagOf(element) !== 'select';
  return isDrawnList ? shownText(element).slice(0, MAX_NEARBY_LENGTH) : '';
}

/** @type {(node: Node) => Node | null} */
const previousSiblingOf = getterOf(Node.prototype, 'previousSibling');

/**
 * Short text next to an element, unless another control comes first.
 * @param {Element} element
 * @param {(node: Node) => Node | null} step
 */
function textBeside(element, step) {
  for (let node = step(element); node; node = step(node)) {
    let text = node instanceof Text ? squeeze(node.data) : '';
    if (node instanceof Element && isRendered(node) && attr(node, 'aria-hidden') !== 'true') {
      const inner = selectAll(node, 'input:not([type=hidden]), select, textarea, button, [role=combobox]');
      if (controlRole(node) || inner.length > 0) return '';
      text = shownText(node);
    }
    if (text) return text.length <= MAX_NEARBY_LENGTH ? text.replace(/\s*:$/, '') : '';
  }
  return '';
}
