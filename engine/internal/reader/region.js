// Where on the screen content can be: what clips it, and how far scrolling can move it.

/**
 * @typedef {{left: number, top: number, right: number, bottom: number}} Bounds
 *
 * @typedef {object} Scroller
 * @property {Bounds} slack how far scrolling can move its content toward each side
 * @property {Region | null} outer the window that it shows its content through; null for the screen itself
 *
 * @typedef {object} Region
 * @property {Bounds} clip moves with the content
 * @property {Scroller} scroller
 */

const EVERYWHERE = { left: -Infinity, top: -Infinity, right: Infinity, bottom: Infinity };
const NO_SLACK = { left: 0, top: 0, right: 0, bottom: 0 };

/** @type {(one: Bounds, other: Bounds) => Bounds} */
const intersection = (one, other) => ({
  left: Math.max(one.left, other.left),
  top: Math.max(one.top, other.top),
  right: Math.min(one.right, other.right),
  bottom: Math.min(one.bottom, other.bottom),
});

/** @type {(region: Region, bounds: Bounds) => Region} */
const clipped = (region, bounds) => ({ clip: intersection(region.clip, bounds), scroller: region.scroller });

/**
 * All the places to which scrolling can move a box.
 * @type {(box: Bounds, scroller: Scroller) => Bounds}
 */
const sweep = (box, { slack }) => ({
  left: box.left - slack.left,
  top: box.top - slack.top,
  right: box.right + slack.right,
  bottom: box.bottom + slack.bottom,
});

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {(overflow: string) => boolean} scrolls
 * @returns {Bounds}
 */
function slackOf(element, style, scrolls) {
  const slack = { ...NO_SLACK };
  // Content that starts at the right or the bottom scrolls through negative positions.
  if (scrolls(style.overflowX)) {
    const range = element.scrollWidth - element.clientWidth;
    const fromRight = style.direction === 'rtl' || style.writingMode.endsWith('-rl') ||
      style.flexDirection === 'row-reverse';
    slack.right = element.scrollLeft + (fromRight ? range : 0);
    slack.left = range - slack.right;
  }
  if (scrolls(style.overflowY)) {
    const range = element.scrollHeight - element.clientHeight;
    const fromBottom = style.display.endsWith('flex') && style.flexDirection === 'column-reverse';
    slack.bottom = element.scrollTop + (fromBottom ? range : 0);
    slack.top = range - slack.bottom;
  }
  return slack;
}

/**
 * The element whose overflow the window takes for its own.
 * @param {Element} root
 */
function windowOverflowOwner(root) {
  const body = selectAll(root, ':scope > body')[0];
  return body && getComputedStyle(root).overflow === 'visible' ? body : root;
}

/**
 * The regions of a document's fixed content and of the rest.
 * @param {Element} root
 * @returns {{screen: Region, page: Region}}
 */
function outermostRegions(root) {
  const screen = {
    clip: { left: 0, top: 0, right: innerWidth, bottom: innerHeight },
    scroller: { slack: NO_SLACK, outer: null },
  };
  const style = getComputedStyle(windowOverflowOwner(root));
  const scrolls = (/** @type {string} */ overflow) => overflow !== 'hidden' && overflow !== 'clip';
  const slack = slackOf(document.scrollingElement ?? root, style, scrolls);
  return { screen, page: scrolledThrough(screen, slack) };
}

/**
 * The region of content that scrolls behind a window, or the window's own if it cannot move.
 * @param {Region} port
 * @param {Bounds} slack
 * @returns {Region}
 */
function scrolledThrough(port, slack) {
  const moves = Object.values(slack).some((room) => room > 0);
  return moves ? { clip: EVERYWHERE, scroller: { slack, outer: port } } : port;
}

/**
 * The region inside an element whose overflow is not visible.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {Region} outer
 * @returns {Region}
 */
function regionWithin(element, style, outer) {
  const { left, top, right, bottom } = rectOf(element);
  const across = style.overflowX === 'visible' ? {} : { left, right };
  const down = style.overflowY === 'visible' ? {} : { top, bottom };
  const port = clipped(outer, { ...EVERYWHERE, ...across, ...down });
  return scrolledThrough(port, slackOf(element, style, (overflow) => overflow === 'auto' || overflow === 'scroll'));
}

/**
 * The region inside a box that gets its size only when it is scrolled to. Until then its content may lie
 * beyond the end of the page.
 * @type {(outer: Region) => Region}
 */
const regionNotLaidOut = (outer) => scrolledThrough(outer, { ...NO_SLACK, top: Infinity });

/**
 * The lengths in a computed value, with percentages and sums left to resolve.
 * @param {string} list
 * @returns {((whole: number) => number)[]}
 */
function lengthsIn(list) {
  return (list.match(/calc\([^()]*\)|-?[\d.]+(?:e[-+]?\d+)?(?:px|%)?/g) ?? []).map((length) => (whole) => {
    let sum = 0;
    for (const [, sign, number, unit] of length.matchAll(/(- ?)?([\d.]+(?:e[-+]?\d+)?)(%?)/g)) {
      sum += (sign ? -1 : 1) * Number(number) * (unit ? whole / 100 : 1);
    }
    return sum;
  });
}

/**
 * The bounds of a clip-path. A shape that cannot be measured, such as a reference to a drawing, clips nothing.
 * @param {string} clipPath
 * @param {DOMRect} box
 * @returns {Bounds}
 */
function shapeBounds(clipPath, { left, top, right, bottom, width, height }) {
  const [, shape, values = ''] = /^(\w+)\((.*)\)/.exec(clipPath) ?? [];
  const [size, place = '50% 50%'] = values.split(/\b(?:at|round)\b/);
  const lengths = lengthsIn(size);
  if (lengths.length === 0) return EVERYWHERE;
  if (shape === 'inset') {
    const [above, after = above, below = above, before = after] = lengths;
    return {
      left: left + before(width), top: top + above(height), right: right - after(width), bottom: bottom - below(height),
    };
  }
  if (shape === 'polygon') {
    const xs = lengths.filter((_, i) => i % 2 === 0).map((x) => left + x(width));
    const ys = lengths.filter((_, i) => i % 2 === 1).map((y) => top + y(height));
    return { left: Math.min(...xs), top: Math.min(...ys), right: Math.max(...xs), bottom: Math.max(...ys) };
  }
  const centre = lengthsIn(place);
  if (shape !== 'circle' && shape !== 'ellipse' || centre.length !== 2) return EVERYWHERE;
  const [x, y] = [left + centre[0](width), top + centre[1](height)];
  const across = lengths[0](shape === 'circle' ? Math.hypot(width, height) / Math.SQRT2 : width);
  const down = lengths[1]?.(height) ?? across;
  return { left: x - across, top: y - down, right: x + across, bottom: y + down };
}

/**
 * The bounds that the old clip property gives a positioned box.
 * @param {string} clip
 * @param {DOMRect} box
 * @returns {Bounds}
 */
function clipRectBounds(clip, { left, top, width, height }) {
  const edges = clip.slice('rect('.length).split(',').map(parseFloat);
  const [above, after, below, before] = [0, width, height, 0].map((auto, i) => (isNaN(edges[i]) ? auto : edges[i]));
  return { left: left + before, top: top + above, right: left + after, bottom: top + below };
}
