// Fields that a page draws in parts: a date or time as a group of spin buttons, or a code as a row of boxes.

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
  const countsHours = (/** @type {Element} */ part) => ['11', '12', '23'].includes(attr(part, 'aria-valuemax') ?? '');
  const hour = parts.findIndex((part) => countsHours(part) && !kindOfPart(part));
  const last = parts[parts.length - 1];
  const takesWords = Number(attr(last, 'aria-valuemax') ?? 0) <= 12 && parts.indexOf(last) > hour;
  if (hour < 0 || !takesWords || pieces.length !== parts.length - 1 || !(Number(pieces[hour]) < 24)) return pieces;
  const hours = Number(pieces[hour]);
  return [...pieces.with(hour, String(hours % 12 || 12).padStart(2, '0')), hours < 12 ? 'AM' : 'PM'];
}

/** @type {(element: Element) => Element[]} */
const ownParts = (element) => (isPart(element) ? [element] : partsOf(element));

/** A box for one character of a code is no wider than this. */
const MAX_CODE_BOX_WIDTH = 72;
const MIN_CODE_BOXES = 4;

/**
 * The row of boxes, one for each character of a code, that begins with this field. Any other field has none.
 * @param {Element} field
 */
function codeBoxesFrom(field) {
  const own = rectOf(field);
  if (own.width > MAX_CODE_BOX_WIDTH && attr(field, 'maxlength') !== '1') return [];
  const isAlike = (/** @type {Element} */ box) => Math.abs(rectOf(box).width - own.width) < 2 &&
    Math.abs(rectOf(box).top - own.top) < 2 && attr(box, 'type') === attr(field, 'type');
  const rows = lineage(field).slice(1, 4).map((around) => selectAll(around, 'input').filter(isAlike));
  const boxes = rows.at(-1) ?? [];
  // A row of quantities looks the same, so something must say that these take one character each.
  const saysCode = matches(field, '[maxlength="1"], [size="1"], [autocomplete=one-time-code]') ||
    /\b(?:code|digit|character|otp|pin)\b/i.test(describeAny(field).n);
  return boxes.length >= MIN_CODE_BOXES && boxes[0] === field && saysCode ? boxes : [];
}

/** @typedef {{id: number, keys: string}} TypedPart */

/**
 * Focuses a part so that typing replaces it, and says whether that worked.
 * @param {Element} part
 */
function focusPart(part) {
  if (part instanceof HTMLElement) part.focus({ preventScroll: true });
  if (part instanceof HTMLInputElement) part.select();
  return hasFocus(part);
}

/**
 * What a part holds. One that shows a placeholder holds nothing.
 * @param {Element | null} part
 */
function heldByPart(part) {
  if (!part || part instanceof HTMLInputElement) return part?.value ?? '';
  return attr(part, 'aria-valuenow') !== null || /\d|^[ap]m$/i.test(textOfPart(part)) ? textOfPart(part) : '';
}

/** @type {(field: Element, parts: TypedPart[]) => TypedPart[]} */
const heldParts = (_field, parts) => parts.map(({ id }) => ({ id, keys: heldByPart(elementOf(id)) }));

/**
 * Whether a part shows what was typed into it: 7 may have become 07 or July, and P may have become PM.
 * @param {TypedPart} typed
 */
function partKeeps({ id, keys }) {
  const part = elementOf(id);
  if (!part) return true; // the page took the whole value and moved on
  const [held, wanted] = [heldByPart(part).toLowerCase(), keys.toLowerCase()];
  if (!wanted) return !/\d/.test(held);
  if (!/^\d+$/.test(wanted)) return held !== '' && (held.startsWith(wanted) || wanted.startsWith(held));
  return Number(/^\d+$/.test(held) ? held : attr(part, 'aria-valuenow') ?? NaN) === Number(wanted);
}

/**
 * The field's text if a part does not show what was typed into it, and otherwise ''.
 * @param {Element} field
 * @param {TypedPart[]} typed
 */
function partsUnlike(field, typed) {
  if (typed.every(partKeeps)) return '';
  const boxes = heldParts(field, typed).map(({ keys }) => keys).join('');
  return (ownParts(field).length > 0 ? textOfParts(ownParts(field)) : boxes) || 'empty';
}
