// Notes what an input changes, for the changes that a reading does not show: a class, a position, a selection.

const MAX_JOURNAL_RECORDS = 500;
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

/** @param {Element} element */
function lookOf(element) {
  const styles = [null, '::before', '::after'].map((pseudo) => /** @type {any} */ (getComputedStyle(element, pseudo)));
  return styles.map((style) => [style.content, style.visibility, ...HOVER_STYLES.map((name) => style[name])]).join();
}

/**
 * @param {Element | null} element
 * @param {boolean} hover
 */
function beginJournal(element, hover) {
  countMutations(changeObserver.takeRecords());
  journal?.stop.abort();
  const boxes = [...element ? lineage(element) : [], ...document.scrollingElement ? [document.scrollingElement] : []];
  const scrolls = new Map(boxes.map((box) => [box, scrollPlaceOf(box)]));
  const look = hover && element ? lookOf(element) : undefined;
  /** @type {Journal} */
  const begun = {
    element, began: performance.now(), records: [], scrolls, selection: selectedText(), look, event: '',
    stop: new AbortController(),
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
  const isShown = (/** @type {Node} */ node) => {
    const element = node instanceof Element ? node : parentOf(node);
    if (!element || !isRendered(element) || isScreenReaderOnly(element, getComputedStyle(element))) return false;
    return !lineage(element).some((around) => matches(around, '[role=listbox], [role=alert], [aria-live]'));
  };
  // A line that grows by a character at a time has the text only as a whole. A longer one may only be quoting it.
  const hasIt = (/** @type {Node} */ node) => textOf(node).endsWith(wanted) || textOf(node).startsWith(wanted);
  return wanted !== '' && (journal?.records ?? []).some(({ type, target, addedNodes }) => type !== 'attributes' &&
    [target, ...addedNodes].some((node) => textOf(node).length <= wanted.length + 4 && hasIt(node) && isShown(node)));
}

/**
 * Says what has changed on a page that reads as it did. The text is '' if nothing has.
 * @returns {{text: string, remedy?: string} | null}
 */
function unlistedChange() {
  countMutations(changeObserver.takeRecords());
  if (!journal) return null;
  const { element, scrolls, selection, look, event } = journal;
  const tip = look !== undefined && element ? tooltipOf(element) : '';
  if (tip) return { text: `Its tooltip says '${tip}'` };
  const isInField = matches(focusedElement() ?? document.documentElement, 'input, textarea');
  if (selectedText() !== selection && selectedText() && !isInField) {
    return { text: `The selected text is '${selectedText().slice(0, MAX_NAME_LENGTH)}'` };
  }
  const scrolled = look === undefined && [...scrolls].some(([box, place]) => scrollPlaceOf(box) !== place);
  const text = markupChange(journal) || event || (scrolled ? 'The page scrolled' : '');
  if (text) return { text, remedy: 'look' };
  if (element && look !== undefined && lookOf(element) !== look) return { text: 'Only its look changed' };
  const hasDrawing = [...document.querySelectorAll('canvas')].some((canvas) => isRendered(canvas) && canvas.width > 1);
  return hasDrawing ? { text: 'The text is the same, and a canvas cannot be read', remedy: 'look' } : { text: '' };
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
