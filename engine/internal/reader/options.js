// The options of lists that a page draws itself.

/**
 * The options on show in a custom list.
 * @param {Element} element the combobox or listbox
 */
function openOptionsOf(element) {
  const lists = [element, ...referencedBy(element, 'aria-controls'), ...referencedBy(element, 'aria-owns')];
  const marked = (/** @type {Element} */ list) => selectAll(list, '[role=option], [role=menuitemradio]').filter(isRendered);
  const optionsIn = (/** @type {Element} */ list) => marked(list).filter((option) => !isFoldedAway(option));
  const own = [...new Set(lists.flatMap((list) => (optionsIn(list).length === 0 && marked(list).length > 0 ? drawnBeside(list) : optionsIn(list))))];
  const root = documentElementOf(document);
  return own.length > 0 || !root || attr(element, 'aria-expanded') === 'false' ? own : optionsIn(root);
}

/**
 * A list that draws only the rows in sight may keep its marked options in a box with no room, for
 * screen readers. The rows that a person sees are then the texts beside that box.
 * @param {Element} list
 */
function drawnBeside(list) {
  const popUp = parentOf(list);
  if (!popUp || tagOf(popUp) === 'body' || !isCollapsed(list, getComputedStyle(list)) || selectAll(popUp, '[role=combobox]').length > 0) return [];
  const hasOwnText = (/** @type {Element} */ row) => childrenOf(row).some((child) => child instanceof Text && child.data.trim());
  return selectAll(popUp, '*').filter((row) => hasOwnText(row) && isRendered(row) && !isFoldedAway(row));
}

/**
 * Finds the suggestion that is exactly the typed value. A search box is left alone, as choosing would run the search.
 * @param {Element} element
 * @param {string} value
 * @returns {FillPlan}
 */
function findSuggestion(element, value) {
  const options = openOptionsOf(element);
  if (options.length === 0) return { how: 'none' };
  const same = options.filter((option) => shownText(option).toLowerCase() === squeeze(value).toLowerCase());
  const onlyFilters = labelsOf(element).length > 0 && !attr(element, 'name') && !/search|find/i.test(accessibleName(element, 'combobox'));
  const searches = attr(element, 'type') === 'search' && !onlyFilters || Element.prototype.closest.call(element, 'search, [role=search]') !== null;
  return same.length === 1 && !searches ? { how: 'click', target: idOf(same[0]), labels: activationLabels(same[0]) } : { how: 'open' };
}

/**
 * Finds the option for a value in a custom list that is open.
 * @param {Element} element the combobox or listbox
 * @param {string} value
 * @returns {FillPlan}
 */
function findOption(element, value) {
  const options = openOptionsOf(element);
  if (options.length === 0) return { how: 'open' };
  const option = bestMatch(options, value, (choice) => [accessibleName(choice, 'option'), attr(choice, 'data-value') ?? '']);
  if (!option) return { problem: `has no single option like that; its options are ${listChoices(options.map(shownText))}` };
  return attr(option, 'aria-selected') === 'true' && controlRole(element) === 'listbox' ? { how: 'none' } : { how: 'click', target: idOf(option) };
}
