// The text a person could see, which alone can meet a criterion. This is stricter
// than the reading: it measures each piece of text, and leaves out what fields hold.

const MIN_OPACITY = 0.05;
const MIN_FONT_PIXELS = 3;

/**
 * @typedef {{left: number, top: number, right: number, bottom: number}} Bounds
 * @typedef {object} View
 * @property {Bounds} bounds where content in the flow can be seen, scrolling included
 * @property {Bounds} positioned the same for absolutely positioned content
 * @property {number} opacity
 * @property {string} background the plain colour behind, or '' when it is not known
 */

/** Returns the pieces of visible text in order, each with the id of the visible frame that follows it. */
function visibleText() {
  /** @type {{text: string, frame?: number}[]} */
  const pieces = [];
  const range = new Range();
  const root = documentElementOf(document);
  if (!root) return pieces;
  const scroller = document.scrollingElement ?? root;
  const left = getComputedStyle(root).direction === 'rtl' ? -scroller.scrollWidth : -scrollX;
  const page = { left, top: -scrollY, right: Math.max(scroller.scrollWidth, innerWidth), bottom: Math.max(scroller.scrollHeight, innerHeight) };
  let text = '';

  /** @type {(element: Element, outer: View, depth: number) => void} */
  const visit = (element, outer, depth) => {
    const tag = tagOf(element);
    if (UNREAD_TAGS.has(tag) || depth > MAX_DEPTH || text.length > MAX_TEXT_LENGTH) return;
    const style = getComputedStyle(element);
    if (style.display === 'none' || style.contentVisibility === 'hidden' || isScreenReaderOnly(element, style)) return;
    const view = viewInside(element, style, outer);
    if (view.opacity < MIN_OPACITY || style.filter.includes('opacity(0)') || /^(?:inset\((?:50|100)%|circle\(0)/.test(style.clipPath)) return;
    const edge = style.display === 'inline' && tag !== 'br' || style.display === 'contents' ? '' : '\n';
    const legible = style.visibility === 'visible' && isLegible(style, view);
    text += edge;
    if (tag === 'iframe' || tag === 'frame') {
      if (style.visibility !== 'visible' || !overlaps(rectOf(element), view.bounds)) return;
      pieces.push({ text, frame: idOf(element) });
      text = '';
    } else if (element instanceof HTMLInputElement) {
      if (legible && overlaps(rectOf(element), view.bounds)) text += shownText(element);
    } else if (!OPAQUE_TAGS.has(tag) && !isEditor(element) && explicitRole(element) !== 'textbox') {
      for (const child of childrenOf(element)) {
        if (child instanceof Element) visit(child, view, depth + 1);
        if (!(child instanceof Text)) continue;
        if (!child.data.trim()) text += ' ';
        else if (legible && (range.selectNode(child), overlaps(range.getBoundingClientRect(), view.bounds))) text += child.data;
      }
    }
    text += edge;
  };
  visit(root, { bounds: page, positioned: page, opacity: 1, background: getComputedStyle(root).colorScheme === 'normal' ? 'rgb(255, 255, 255)' : '' }, 0);
  return [...pieces, { text: text.slice(0, MAX_TEXT_LENGTH) }];
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {View} outer
 * @returns {View}
 */
function viewInside(element, style, outer) {
  const position = style.position;
  let bounds = position === 'absolute' ? outer.positioned : outer.bounds;
  // A fixed box in a transformed one moves with it, and only then has an offset parent.
  if (position === 'fixed') bounds = 'offsetParent' in element && element.offsetParent ? outer.positioned : { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
  const clips = style.overflowX !== 'visible' || style.overflowY !== 'visible';
  if (clips && style.display !== 'inline' && style.display !== 'contents' && !['html', 'body'].includes(tagOf(element))) {
    bounds = clipTo(element, style, bounds);
  }
  // What is behind a box taken out of the flow, or beside such a box, cannot be told from its ancestors.
  let background = position === 'static' ? outer.background : '';
  const colour = style.backgroundColor;
  if (colour !== 'rgba(0, 0, 0, 0)') background = colour;
  if (style.backgroundImage !== 'none') background = '';
  return { bounds, positioned: position === 'static' ? outer.positioned : bounds, opacity: outer.opacity * Number(style.opacity), background };
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {Bounds} outer
 * @returns {Bounds}
 */
function clipTo(element, style, outer) {
  const box = rectOf(element);
  if (!overlaps(box, outer)) return { left: 0, top: 0, right: 0, bottom: 0 };
  /** @type {(overflow: string, low: number, high: number, outerLow: number, outerHigh: number, extent: number) => number[]} */
  const span = (overflow, low, high, outerLow, outerHigh, extent) => {
    if (overflow === 'visible') return [outerLow, outerHigh];
    if (overflow === 'auto' || overflow === 'scroll') return [low - extent, high + extent];
    return [Math.max(low, outerLow), Math.min(high, outerHigh)];
  };
  const [left, right] = span(style.overflowX, box.left, box.right, outer.left, outer.right, element.scrollWidth - element.clientWidth);
  const [top, bottom] = span(style.overflowY, box.top, box.bottom, outer.top, outer.bottom, element.scrollHeight - element.clientHeight);
  return { left, top, right, bottom };
}

/**
 * @param {Bounds} box
 * @param {Bounds} bounds
 */
function overlaps(box, bounds) {
  return Math.min(box.right, bounds.right) - Math.max(box.left, bounds.left) > 1 &&
    Math.min(box.bottom, bounds.bottom) - Math.max(box.top, bounds.top) > 1;
}

/**
 * @param {CSSStyleDeclaration} style
 * @param {View} view
 */
function isLegible(style, view) {
  if (parseFloat(style.fontSize) < MIN_FONT_PIXELS) return false;
  const ink = style.webkitTextFillColor;
  if (ink !== view.background && !/^rgba\(.*, 0\)$/.test(ink)) return true;
  return style.backgroundClip === 'text' || style.textShadow !== 'none';
}

/**
 * The innermost rendered elements whose whole text is `wanted`, for a click on text that is no known control.
 * @param {string} wanted
 */
function elementsSaying(wanted) {
  const folded = squeeze(wanted).toLowerCase();
  /** @type {Element[]} */
  const found = [];
  /** @type {(element: Element, depth: number) => void} */
  const visit = (element, depth) => {
    if (UNREAD_TAGS.has(tagOf(element)) || depth > MAX_DEPTH || found.length > 20) return;
    const before = found.length;
    let mentions = false;
    for (const child of childrenOf(element)) {
      if (child instanceof Element) visit(child, depth + 1);
      else if (child instanceof Text && child.data.trim()) mentions ||= folded.includes(squeeze(child.data).toLowerCase());
    }
    if (mentions && found.length === before && isRendered(element) && shownText(element).toLowerCase() === folded) found.push(element);
  };
  const root = documentElementOf(document);
  if (root) visit(root, 0);
  return found;
}
