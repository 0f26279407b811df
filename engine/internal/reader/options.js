// The options of lists that a page draws itself.

/**
 * What a list offers for a value.
 * @typedef {object} Offer
 * @property {string} [how] click for the option `target`, or none if that is chosen already
 * @property {number} [target]
 * @property {Label[]} [labels]
 * @property {string} options those on show, or ''
 * @property {string[]} [choices] the items of a value with commas, where the list takes several
 * @property {boolean} [disabled] the option for the value cannot be chosen
 * @property {boolean} [searches]
 */

/** @type {(element: Element) => Element[]} */
const listsOf = (element) => (
  [element, ...referencedBy(element, 'aria-controls'), ...referencedBy(element, 'aria-owns')]);

/**
 * The options on show in a custom list.
 * @param {Element} element the combobox or listbox
 */
function openOptionsOf(element) {
  const marked = (/** @type {Element} */ list) => (
    selectAll(list, '[role=option], [role=menuitemradio]').filter(isRendered));
  const optionsIn = (/** @type {Element} */ list) => marked(list).filter((option) => !isFoldedAway(option));
  const shownIn = (/** @type {Element} */ list) => (
    optionsIn(list).length === 0 && marked(list).length > 0 ? drawnBeside(list) : optionsIn(list));
  const own = [...new Set(listsOf(element).flatMap(shownIn))];
  const root = documentElementOf(document);
  const knowsItsList = listsOf(element).slice(1).some((list) => explicitRole(list) === 'listbox' && isRendered(list));
  return own.length > 0 || !root || knowsItsList || attr(element, 'aria-expanded') === 'false' ? own : optionsIn(root);
}

/**
 * A list that draws only the rows in sight may keep its marked options in a box with no room, for
 * screen readers. The rows that a person sees are then the texts beside that box.
 * @param {Element} list
 */
function drawnBeside(list) {
  const popUp = parentOf(list);
  if (!popUp || tagOf(popUp) === 'body' || !isCollapsed(list, getComputedStyle(list))) return [];
  if (selectAll(popUp, '[role=combobox]').length > 0) return [];
  return selectAll(popUp, '*').filter((row) => hasOwnText(row) && isRendered(row) && !isFoldedAway(row));
}

/** @type {(element: Element) => boolean} */
const hasOwnText = (element) => childrenOf(element).some((child) => child instanceof Text && child.data.trim() !== '');

/** @type {(option: Element) => boolean} */
const isSelected = (option) => attr(option, 'aria-selected') === 'true' || attr(option, 'aria-checked') === 'true';

/** @param {Element} element the combobox or listbox */
function takesSeveral(element) {
  const lists = [...listsOf(element), ...openOptionsOf(element).slice(0, 1).flatMap(lineage)];
  return lists.some((list) => attr(list, 'aria-multiselectable') === 'true');
}

/**
 * The items of a value that is a JSON list or has several lines. Any other value has none.
 * @param {string} value
 * @returns {string[]}
 */
function listedChoices(value) {
  try {
    const parsed = JSON.parse(value);
    if (Array.isArray(parsed)) return parsed.map(String);
  } catch {
    // not JSON
  }
  return value.trim().includes('\n') ? splitChoices(value, '\n') : [];
}

/** @type {(value: string, separator: string) => string[]} */
const splitChoices = (value, separator) => value.split(separator).map((part) => part.trim()).filter(Boolean);

/**
 * Whether the field shows this text as a choice that has been made, as a chip does.
 * @param {Element} element
 * @param {string} text
 */
function showsChoice(element, text) {
  const isAlone = (/** @type {Element} */ box) => (
    selectAll(box, 'input:not([type=hidden], [aria-hidden=true]), [role=combobox]').length <= 1);
  const field = lineage(element).slice(0, 4).filter((box) => isAlone(box) && !matches(box, 'body, html, form')).at(-1);
  const isChip = (/** @type {Element} */ part) => hasOwnText(part) && isRendered(part) &&
    shownText(part).toLowerCase() === squeeze(text).toLowerCase() &&
    !lineage(part).some((around) => matches(around, '[role=listbox], [role=option], label'));
  return field !== undefined && selectAll(field, '*').some(isChip);
}

/**
 * @param {Element} element
 * @param {string} value
 * @param {Element | undefined} option the one that the value names
 * @returns {Offer}
 */
function offerOf(element, value, option) {
  const options = listChoices(openOptionsOf(element).map(shownText));
  const several = takesSeveral(element);
  // A click on a chosen option would take it away again. In other lists the mark may be only the highlight.
  const isChosen = option && isSelected(option) &&
    (several || controlRole(element) === 'listbox' || showsChoice(element, shownText(option)));
  const isHighlight = option && referencedBy(element, 'aria-activedescendant').includes(option) &&
    element instanceof HTMLInputElement && !showsChoice(element, shownText(option));
  if (isChosen && !isHighlight) return { how: 'none', options };
  if (option && isDisabled(option)) return { options, disabled: true };
  if (option) return { how: 'click', target: idOf(option), labels: activationLabels(option), options };
  if (several && showsChoice(element, value)) return { how: 'none', options };
  return { options, choices: several && value.includes(',') ? splitChoices(value, ',') : undefined };
}

/**
 * Finds the suggestion that is exactly the typed value.
 * @param {Element} element
 * @param {string} value
 * @returns {Offer}
 */
function findSuggestion(element, value) {
  const folded = squeeze(value).toLowerCase();
  const same = openOptionsOf(element).filter((option) => shownText(option).toLowerCase() === folded);
  const onlyFilters = labelsOf(element).length > 0 && !attr(element, 'name') &&
    !/search|find/i.test(accessibleName(element, 'combobox'));
  const searches = attr(element, 'type') === 'search' && !onlyFilters ||
    Element.prototype.closest.call(element, 'search, [role=search]') !== null;
  return { ...offerOf(element, value, same.length === 1 ? same[0] : undefined), searches };
}

/**
 * Finds the option for a value in a custom list that is open.
 * @param {Element} element the combobox or listbox
 * @param {string} value
 * @returns {Offer}
 */
function findOption(element, value) {
  const namesOf = (/** @type {Element} */ option) => (
    [accessibleName(option, 'option'), attr(option, 'data-value') ?? '']);
  return offerOf(element, value, bestMatch(openOptionsOf(element), value, namesOf));
}

/**
 * Whether a click on an option did nothing: it is still on offer, and nothing says that it was chosen.
 * @param {Element} element
 * @param {number} optionId
 */
function ignoredChoice(element, optionId) {
  const option = elementOf(optionId);
  if (!option || isSelected(option) || !openOptionsOf(element).includes(option)) return false;
  countMutations(changeObserver.takeRecords());
  const hasNewContent = journal?.records.some(({ type }) => type !== 'attributes');
  const hasTick = selectAll(option, ':checked').length > 0;
  const isValue = heldBy(element).toLowerCase().includes(shownText(option).toLowerCase());
  return !hasNewContent && !hasTick && (!isValue || matches(element, 'input:read-write'));
}

/** @type {(element: Element) => boolean} */
const listIsOpen = (element) => attr(element, 'aria-expanded') === 'true' && openOptionsOf(element).length > 0;
