// Scrolling, which finds the area that a person would scroll.

/**
 * Scrolls the area around an element, or the page, by most of a screen.
 * @param {Element | null} element
 * @param {string} direction
 */
function scrollArea(element, direction) {
  const sideways = direction === 'left' || direction === 'right';
  const room = (/** @type {Element} */ box) => (sideways ? box.scrollWidth - box.clientWidth : hiddenHeightOf(box));
  const overflow = sideways ? 'overflowX' : 'overflowY';
  const scrolls = (/** @type {Element} */ box) => room(box) > 1 && /auto|scroll/.test(getComputedStyle(box)[overflow]);
  const page = document.scrollingElement;
  const modal = [...document.querySelectorAll(':modal, [aria-modal=true]')].findLast(isRendered);
  const largestIn = (/** @type {Element} */ root) => [root, ...selectAll(root, '*')].filter(scrolls)
    .sort((a, b) => b.clientWidth * b.clientHeight - a.clientWidth * a.clientHeight)[0];
  const around = (/** @type {Element} */ inner) => lineage(inner).find((box) => box !== page && scrolls(box));
  const area = (element ? around(element) : modal && largestIn(modal)) ??
    (page && room(page) <= 1 ? largestIn(page) : undefined) ?? page;
  if (!area || room(area) <= 1) return { fixed: true };
  const position = () => Math.abs(sideways ? area.scrollLeft : area.scrollTop);
  const before = position();
  const screen = 0.85 * (sideways ? area.clientWidth : area.clientHeight);
  const distance = { up: -screen, left: -screen, top: -before, bottom: room(area) }[direction] ?? screen;
  Element.prototype.scrollBy.bind(area)({ [sideways ? 'left' : 'top']: distance, behavior: 'instant' });
  return { moved: position() !== before, percent: Math.round(100 * position() / room(area)) };
}
