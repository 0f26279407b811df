// Notes what an input changes, for the changes that a reading does not show: a class, a position, a selection.

const MAX_JOURNAL_RECORDS = 500;
/** Measuring takes time before every click, so only this many elements are watched for moving by themselves. */
const MAX_JOURNAL_PLACES = 1000;
/** A hover effect may nudge a control by this many pixels. */
const MAX_NUDGE = 3;
/** What a style sheet may change about a control that is hovered. */
const HOVER_STYLES = ['color', 'backgroundColor', 'backgroundImage', 'borderColor', 'boxShadow', 'opacity', 'transform',
  'textDecorationLine', 'filter'];
/** Attributes that frameworks and focus change with nothing to see. */
const UNSEEN_ATTRIBUTE = /^(?:tabindex|value|aria-(?:describedby|activedescendant|controls|owns))$/;

/**
 * @typedef {object} Journal
 * @property {Element | null} element what gets the input
 * @property {number} began
 * @property {MutationRecord[]} records
 * @property {Map<Element, string>} scrolls where the page, and each box around the element, was scrolled to
 * @property {Map<Element, DOMRect>} places where the first elements of the document were
 * @property {string} sheets the sizes of the style sheets
 * @property {Element | null} focused
 * @property {string} selection
 * @property {string} [look] the element's, before it was hovered
 * @property {string} event what the browser has told of since, such as scrolling
 * @property {AbortController} stop
 */

/** @type {Journal | null} */
let journal = null;

/** @type {(box: Element) => string} */
const scrollPlaceOf = (box) => `${box.scrollLeft},${box.scrollTop}`;
const selectedText = () => squeeze(getSelection()?.toString() ?? '');

const sheetSizes = () => [...document.styleSheets, ...document.adoptedStyleSheets].map(ruleCount).join();

function placesOfElements() {
  /** @type {Map<Element, DOMRect>} */
  const places = new Map();
  const walker = document.createTreeWalker(document, NodeFilter.SHOW_ELEMENT);
  while (places.size < MAX_JOURNAL_PLACES && walker.nextNode()) {
    const element = /** @type {Element} */ (walker.currentNode);
    places.set(element, rectOf(element));
  }
  return places;
}

/** @param {Element} element */
function lookOf(element) {
  const styles = [null, '::before', '::after'].map((pseudo) => /** @type {any} */ (getComputedStyle(element, pseudo)));
  return styles.map((style) => [style.content, style.visibility, ...HOVER_STYLES.map((name) => style[name])]).join();
}

/**
 * @param {Element | null} element
 * @param {WatchRequest} request
 */
function beginJournal(element, { click, key, presses, hover }) {
  countMutations(changeObserver.takeRecords());
  journal?.stop.abort();
  const boxes = [...element ? lineage(element) : [], ...document.scrollingElement ? [document.scrollingElement] : []];
  const scrolls = new Map(boxes.map((box) => [box, scrollPlaceOf(box)]));
  const look = hover && element ? lookOf(element) : undefined;
  /** @type {Journal} */
  const begun = {
    element, began: performance.now(), records: [], scrolls, selection: selectedText(), look, event: '',
    places: click || key || presses || hover ? placesOfElements() : new Map(), sheets: sheetSizes(),
    focused: focusedElement(), stop: new AbortController(),
  };
  const options = { capture: true, passive: true, signal: begun.stop.signal };
  addEventListener('scroll', ({ target }) => {
    if (target instanceof Element && !scrolls.has(target)) begun.event ||= 'A part of the page scrolled';
  }, options);
  addEventListener('play', () => { begun.event = 'A video or sound began to play'; }, options);
  addEventListener('pause', () => { begun.event = 'A video or sound was paused'; }, options);
  journal = begun;
}

/** @param {MutationRecord[]} records */
function addToJournal(records) {
  journal?.records.push(...records.slice(0, MAX_JOURNAL_RECORDS - journal.records.length));
}

/**
 * Whether the page has put this text into the document since the input.
 * @param {string} text
 */
function journalShows(text) {
  countMutations(changeObserver.takeRecords());
  const wanted = squeeze(text).toLowerCase();
  const textOf = (/** @type {Node} */ node) => squeeze(node.textContent ?? '').toLowerCase();
  const records = (journal?.records ?? []).filter(({ type }) => type !== 'attributes');
  // A line that grows by a character at a time has the text only as a whole. A longer one may only be quoting it.
  const isItsLine = (/** @type {Node} */ node) => textOf(node).length <= wanted.length + 4 &&
    (textOf(node).endsWith(wanted) || textOf(node).startsWith(wanted)) && isPlainContent(node);
  const added = records.flatMap(({ addedNodes }) => [...addedNodes]);
  if (wanted === '' || [...records.map(({ target }) => target), ...added].some(isItsLine)) return wanted !== '';
  // It may also have become several tags, or a line of a log.
  const addedText = added.filter(isPlainContent).map(textOf).join('');
  const words = wanted.match(/[\p{L}\p{N}]+/gu) ?? [wanted];
  return addedText.length <= 3 * wanted.length + 20 && words.every((word) => addedText.includes(word));
}

/**
 * Whether a node is shown, and is no suggestion or complaint about what was typed.
 * @param {Node} node
 */
function isPlainContent(node) {
  const element = node instanceof Element ? node : parentOf(node);
  if (!element || !isRendered(element) || isScreenReaderOnly(element, getComputedStyle(element))) return false;
  return !lineage(element).slice(0, 4).some((around) => ERROR_CLASS.test(attr(around, 'class') ?? '') ||
    matches(around, '[role=listbox], [role=option], [role=alert], [role=status], [aria-live]:not([role=log])'));
}

/**
 * Says what has changed on a page that reads as it did. The text is '' if nothing has.
 * @param {boolean} quoteSelection
 * @returns {{text: string, remedy?: string} | null}
 */
function unlistedChange(quoteSelection) {
  countMutations(changeObserver.takeRecords());
  if (!journal) return null;
  const { element, scrolls, selection, look, event, focused } = journal;
  const tip = look !== undefined && element ? tooltipOf(element) : '';
  if (tip) return { text: `Its tooltip says '${tip}'` };
  const isInField = matches(focusedElement() ?? document.documentElement, 'input, textarea');
  if (selectedText() !== selection && selectedText() && !isInField) {
    if (!quoteSelection) return { text: 'Some text is selected', remedy: 'look' };
    return { text: `The selected text is '${selectedText().slice(0, MAX_NAME_LENGTH)}'` };
  }
  const scrolled = look === undefined && [...scrolls].some(([box, place]) => scrollPlaceOf(box) !== place);
  const text = markupChange(journal) || event || (scrolled ? 'The page scrolled' : '') || layoutChange(journal);
  if (text) return { text, remedy: 'look' };
  const now = focusedElement();
  const tookFocus = now && now !== focused && controlRole(now) && !(element && lineage(element).includes(now));
  if (tookFocus) return { text: `The focus is now on ${controlRole(now)} '${describeAny(now).n}'` };
  if (element && look !== undefined && lookOf(element) !== look) return { text: 'Only its look changed' };
  const hasDrawing = [...document.querySelectorAll('canvas')].some((canvas) => isRendered(canvas) && canvas.width > 1);
  return hasDrawing ? { text: 'The text is the same, and a canvas cannot be read', remedy: 'look' } : { text: '' };
}

/**
 * Describes what a style sheet or an animation has moved, which leaves no trace in the markup.
 * @param {Journal} from
 */
function layoutChange({ places, sheets, scrolls }) {
  if (sheetSizes() !== sheets) return 'A style sheet changed';
  if ([...scrolls].some(([box, place]) => scrollPlaceOf(box) !== place)) return ''; // then everything has moved
  const keepsMoving = (/** @type {Element} */ around) => wasRestless(around) ||
    Element.prototype.getAnimations.call(around).some(({ playState }) => playState === 'running');
  const moved = [...places].findLast(([element, was]) => {
    const now = rectOf(element);
    const shifts = [now.x - was.x, now.y - was.y, now.width - was.width, now.height - was.height];
    return element.isConnected && shifts.some((shift) => Math.abs(shift) > MAX_NUDGE) &&
      !lineage(element).some(keepsMoving);
  });
  return moved ? `${describeElement(moved[0])} moved or changed its size` : '';
}

/**
 * The tooltip that the browser or a style sheet shows for a control, if it says more than its name.
 * @param {Element} element
 */
function tooltipOf(element) {
  const titled = lineage(element).find((around) => attr(around, 'title'));
  const tips = [generatedText(element, '::after'), generatedText(element, '::before'), titled && attr(titled, 'title')];
  const name = describeAny(element).n;
  const said = tips.map((tip) => squeeze(tip ?? '')).find((tip) => /[\p{L}\p{N}]/u.test(tip) && !name.includes(tip));
  return said?.slice(0, MAX_LISTENER_TEXT) ?? '';
}

/**
 * Describes the lasting change to the markup that is nearest to the element.
 * @param {Journal} from
 */
function markupChange({ element, records }) {
  const lasting = lastingChanges(records);
  const around = element ? lineage(element) : [];
  const change = lasting.find(({ target }) => target === element) ??
    lasting.find(({ target }) => element && target instanceof Element && lineage(target).includes(element)) ??
    lasting.find(({ target }) => target instanceof Element && around.includes(target)) ?? lasting[0];
  if (!change) return '';
  const { target, attributeName, oldValue } = change;
  if (!attributeName || !(target instanceof Element)) return 'Something with no text was drawn or removed';
  const subject = target === element ? 'It' : describeElement(target);
  if (attributeName === 'class') return `${subject} ${classChange(oldValue ?? '', attr(target, 'class') ?? '')}`;
  if (attributeName === 'style' || target instanceof SVGElement) return `${subject} moved or changed its look`;
  return `${subject} changed its ${attributeName.slice(0, MAX_NEARBY_LENGTH)}`;
}

/**
 * Leaves out what was changed back, such as a pressed look, and what changes all the time.
 * @param {MutationRecord[]} records
 */
function lastingChanges(records) {
  const added = new Set(records.flatMap(({ addedNodes }) => [...addedNodes]));
  /** @type {Map<Node, Set<string>>} */
  const seen = new Map();
  return records.filter(({ type, target, attributeName, oldValue, addedNodes, removedNodes }) => {
    if (!target.isConnected || target instanceof Element && UNREAD_TAGS.has(tagOf(target))) return false;
    if (wasRestless(target)) return false;
    if (type === 'childList') {
      const isDrawn = (/** @type {Node} */ node) => node instanceof Element && node.isConnected && isRendered(node);
      const isRemoved = (/** @type {Node} */ node) => node instanceof Element && !added.has(node);
      return [...addedNodes].some(isDrawn) || [...removedNodes].some(isRemoved);
    }
    if (!attributeName || !(target instanceof Element) || UNSEEN_ATTRIBUTE.test(attributeName)) return false;
    const names = seen.get(target) ?? new Set();
    const isFirst = !names.has(attributeName);
    seen.set(target, names.add(attributeName));
    return isFirst && (attr(target, attributeName) ?? '') !== (oldValue ?? '');
  });
}

/**
 * @param {string} before
 * @param {string} after
 */
function classChange(before, after) {
  const [old, now] = [before, after].map((classes) => classes.split(/\s+/).filter(Boolean));
  const list = (/** @type {string[]} */ classes) => classes.join(' ').slice(0, MAX_NEARBY_LENGTH);
  const gained = now.filter((name) => !old.includes(name));
  if (gained.length > 0) return `got the class '${list(gained)}'`;
  return `lost the class '${list(old.filter((name) => !now.includes(name)))}'`;
}

/** @param {Element} element */
function describeElement(element) {
  if (['html', 'body'].includes(tagOf(element))) return 'The page';
  const text = describeAny(element).n;
  return text && text.length <= MAX_NEARBY_LENGTH ? `The ${tagOf(element)} '${text}'` : 'A part of the page';
}
