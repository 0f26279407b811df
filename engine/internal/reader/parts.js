// Date and time fields that a page draws as a group of parts, each of which is a spin button that takes digits.

/** @type {(element: Element) => boolean} */
const isPart = (element) => explicitRole(element) === 'spinbutton' && !(element instanceof HTMLInputElement) &&
  isEditor(element);

/**
 * The parts of such a field, in order. Any other element has none.
 * @param {Element} element
 */
function partsOf(element) {
  if (explicitRole(element) !== 'group') return [];
  const parts = selectAll(element, '[role=spinbutton]').filter((part) => !(part instanceof HTMLInputElement));
  const isOwn = (/** @type {Element} */ part) => Element.prototype.closest.call(part, '[role=group]') === element;
  return parts.length >= 2 && parts.every(isOwn) ? parts : [];
}

/**
 * The text of the parts with what stands between them, as "01/31/2025".
 * @param {Element[]} parts
 */
function textOfParts(parts) {
  const range = new Range();
  range.setStartBefore(parts[0]);
  range.setEndAfter(parts[parts.length - 1]);
  return squeeze(range.toString().replace(/\p{Cf}/gu, ''));
}

/** @type {(part: Element) => string} */
const textOfPart = (part) => textOfParts([part]);

/**
 * Tells the year, month and day by their range, since their names are in the page's language.
 * @param {Element} part
 */
function kindOfPart(part) {
  const [least, most] = ['aria-valuemin', 'aria-valuemax'].map((name) => Number(attr(part, name)));
  const name = `${attr(part, 'data-type') ?? ''} ${accessibleName(part, 'spinbutton')}`.toLowerCase();
  const named = ['year', 'month', 'day'].find((kind) => new RegExp(`\\b${kind}\\b`).test(name));
  if (named || /hour/.test(name)) return named ?? '';
  if (most >= 1000) return 'year';
  if (least === 1 && most >= 28 && most <= 31) return 'day';
  return least === 1 && most === 12 ? 'month' : '';
}

/**
 * Shares a value out among the parts. It is written as the field shows it, or begins with a date as HTML has it.
 * @param {Element[]} parts
 * @param {string} value
 * @returns {FillPlan}
 */
function planParts(parts, value) {
  let pieces = /** @type {string[]} */ (value.replace(/(?<=\d)T(?=\d)/, ' ').match(/\p{L}+|\d+/gu) ?? []);
  if (pieces.length === 0) return { how: 'parts', parts: parts.map((part) => ({ id: idOf(part), keys: '' })) };
  if (/^\d{4}-\d\d/.test(value.trim()) && parts.length > 1) {
    const dated = ['year', 'month', 'day'].map((kind) => parts.find((part) => kindOfPart(part) === kind));
    const time = pieces.slice(dated.filter(Boolean).length);
    pieces = parts.map((part) => (dated.includes(part) ? pieces[dated.indexOf(part)] : time.shift() ?? ''))
      .concat(time);
  }
  if (pieces.length === parts.length - 1 || pieces.at(-1) === '') pieces = withHalfOfDay(parts, pieces.filter(Boolean));
  if (pieces.length !== parts.length || !pieces.every(Boolean)) {
    const names = parts.map((part) => accessibleName(part, 'spinbutton'));
    return { problem: `takes a value for each of its parts, in this order: ${listChoices(names)}` };
  }
  return { how: 'parts', parts: parts.map((part, i) => ({ id: idOf(part), keys: pieces[i] })) };
}

/**
 * Turns a time of 24 hours into one with AM or PM, for a field whose last part is that.
 * @param {Element[]} parts
 * @param {string[]} pieces one for each other part
 */
function withHalfOfDay(parts, pieces) {
  const hour = parts.findIndex((part) => ['11', '12', '23'].includes(attr(part, 'aria-valuemax') ?? '') && !kindOfPart(part));
  const last = parts[parts.length - 1];
  const takesWords = Number(attr(last, 'aria-valuemax') ?? 0) <= 12 && parts.indexOf(last) > hour;
  if (hour < 0 || !takesWords || pieces.length !== parts.length - 1 || !(Number(pieces[hour]) < 24)) return pieces;
  const hours = Number(pieces[hour]);
  return [...pieces.with(hour, String(hours % 12 || 12).padStart(2, '0')), hours < 12 ? 'AM' : 'PM'];
}

/** @type {(element: Element) => Element[]} */
const ownParts = (element) => (isPart(element) ? [element] : partsOf(element));

/**
 * What each part holds. One that shows a placeholder holds nothing.
 * @param {Element} element
 */
function heldParts(element) {
  const isSet = (/** @type {Element} */ part) => attr(part, 'aria-valuenow') !== null || /^[ap]m$/i.test(textOfPart(part));
  return ownParts(element).map((part) => ({ id: idOf(part), keys: isSet(part) ? textOfPart(part) : '' }));
}

/**
 * The field's text if a part does not show what was typed into it, and otherwise ''.
 * @param {Element} element
 * @param {{id: number, keys: string}[]} typed
 */
function partsUnlike(element, typed) {
  const parts = ownParts(element);
  const fits = typed.every(({ keys }, i) => {
    const text = parts[i] ? textOfPart(parts[i]).toLowerCase() : '';
    if (keys === '') return !/\d/.test(text);
    if (!/^\d+$/.test(keys)) return text !== '' && (text.startsWith(keys.toLowerCase()) || keys.toLowerCase().startsWith(text));
    return Number(/^\d+$/.test(text) ? text : parts[i] && attr(parts[i], 'aria-valuenow') || NaN) === Number(keys);
  });
  return fits ? '' : textOfParts(parts) || 'empty';
}
