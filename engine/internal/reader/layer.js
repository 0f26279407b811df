// How an element is painted, worked out from the element around it: where, how strongly, and above what.

/**
 * A place in the order of painting. Two are compared number by number, and the greater is painted later.
 * @typedef {number[]} Order
 *
 * @typedef {object} Layer
 * @property {Region} own where the element's box can be seen
 * @property {Region} flow the same for its content
 * @property {Region} absolute the same for absolutely positioned content
 * @property {Order} context the stacking context that positioned content joins
 * @property {Order} order that of its content
 * @property {boolean} separate it is painted as one piece, so that its background lies under all its content
 * @property {number} opacity
 * @property {boolean} irregular its paint does not simply fill its box, as when it is rotated, masked or filtered
 * @property {boolean} turned it faces away from the screen
 */

/** The steps in which a layer is painted, between its content with a negative z-index and that with none. */
const FLOW_BACKGROUNDS = -0.6;
const FLOW_TEXT = -0.4;
/** Text that is blurred by this many pixels cannot be read. */
const ILLEGIBLE_BLUR = 6;
/** The other properties that make a stacking context, with the value at which each does not. */
const CONTEXT_PROPERTIES = /** @type {const} */ ([
  ['isolation', 'auto'], ['willChange', 'auto'], ['translate', 'none'], ['backdropFilter', 'none'],
]);

/** @type {(one: Order, other: Order) => number} */
function compareOrders(one, other) {
  const at = one.findIndex((step, i) => step !== other[i]);
  if (at < 0 || at === other.length) return one.length - other.length;
  return one[at] < other[at] ? -1 : 1;
}

/** @type {(filter: string) => boolean} */
const blursAway = (filter) => Number(/blur\(([\d.]+)px/.exec(filter)?.[1]) >= ILLEGIBLE_BLUR;

class Layers {
  /** Counts elements in the order of the document, which decides between equals. */
  serial = 0;

  /** @param {Element} root */
  constructor(root) {
    const { screen, page } = outermostRegions(root);
    this.screen = screen;
    this.unclipped = new Set([root, windowOverflowOwner(root)]);
    /** @type {Layer} */
    this.outermost = {
      own: page, flow: page, absolute: page, context: [], order: [], separate: false,
      opacity: 1, irregular: false, turned: false,
    };
  }

  /**
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   * @param {string} display
   * @param {Layer} around
   * @param {string} outerDisplay that of the element around it
   * @returns {Layer}
   */
  of(element, style, display, around, outerDisplay) {
    if (display === 'contents') return around;
    const position = style.position;
    const outOfFlow = position === 'absolute' || position === 'fixed';
    const inTopLayer = outOfFlow && matches(element, ':modal, :popover-open');
    const layer = { ...inTopLayer ? { ...this.outermost, context: [Infinity] } : around };
    layer.own = outOfFlow ? layer.absolute : layer.flow;
    // A fixed box in a transformed one moves with it, and only then has an offset parent.
    if (position === 'fixed' && !(element instanceof HTMLElement && element.offsetParent)) layer.own = this.screen;

    const transformed = applyTransform(layer, style);
    const shaped = applyShape(layer, element, style, outOfFlow);
    const faded = applyEffects(layer, style);
    const contains = /paint|content|strict/.test(style.contain);
    layer.flow = contains ? clipped(layer.own, rectOf(element)) : layer.own;
    if (display !== 'inline' && style.overflow !== 'visible' && !this.unclipped.has(element)) {
      layer.flow = regionWithin(element, style, layer.flow);
    }
    if (position !== 'static' || transformed || contains) layer.absolute = layer.flow;
    this.stack(layer, style, position, outerDisplay, transformed || shaped || faded || contains);
    return layer;
  }

  /**
   * Gives a layer its place in the order of painting.
   * @param {Layer} layer
   * @param {CSSStyleDeclaration} style
   * @param {string} position
   * @param {string} outerDisplay
   * @param {boolean} hasEffect it is known to make a stacking context
   */
  stack(layer, style, position, outerDisplay, hasEffect) {
    const serial = ++this.serial;
    const inGrid = outerDisplay.endsWith('grid');
    const zIndex = position !== 'static' || inGrid || outerDisplay.endsWith('flex') ? style.zIndex : 'auto';
    const isContext = hasEffect || zIndex !== 'auto' || position === 'fixed' || position === 'sticky' ||
      CONTEXT_PROPERTIES.some(([name, plain]) => style[name] !== plain);
    layer.separate = isContext || position !== 'static' || inGrid;
    if (isContext || position !== 'static') layer.order = [...layer.context, Number(zIndex) || 0, serial];
    else if (inGrid) layer.order = [...layer.order, FLOW_TEXT, serial];
    if (isContext) layer.context = layer.order;
  }

  /** @type {(layer: Layer) => Order} */
  backgroundOrder = (layer) => [...layer.order, layer.separate ? -Infinity : FLOW_BACKGROUNDS, this.serial];

  /** @type {(layer: Layer) => Order} */
  textOrder = (layer) => [...layer.order, FLOW_TEXT, ++this.serial];
}

/**
 * Each of these three changes the layer, and reports whether the style had anything of its kind.
 * @param {Layer} layer
 * @param {CSSStyleDeclaration} style
 */
function applyTransform(layer, style) {
  const transform = style.transform;
  if (transform !== 'none') {
    const matrix = new DOMMatrixReadOnly(transform);
    layer.irregular ||= matrix.m12 !== 0 || matrix.m21 !== 0;
    layer.turned = layer.turned !== matrix.m33 < 0;
  }
  if (layer.turned && style.backfaceVisibility === 'hidden') layer.opacity = 0;
  return transform !== 'none';
}

/**
 * @param {Layer} layer
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {boolean} outOfFlow
 */
function applyShape(layer, element, style, outOfFlow) {
  const clip = outOfFlow ? style.getPropertyValue('clip') : 'auto';
  if (clip !== 'auto') layer.own = clipped(layer.own, clipRectBounds(clip, rectOf(element)));
  const clipPath = style.clipPath;
  if (clipPath === 'none') return false;
  const bounds = shapeBounds(clipPath, rectOf(element));
  layer.own = clipped(layer.own, bounds);
  layer.absolute = clipped(layer.absolute, bounds);
  layer.irregular ||= !clipPath.startsWith('inset');
  return true;
}

/**
 * @param {Layer} layer
 * @param {CSSStyleDeclaration} style
 */
function applyEffects(layer, style) {
  const { opacity, filter, maskImage, mixBlendMode } = style;
  layer.opacity *= Number(opacity);
  if (filter === 'none' && maskImage === 'none' && mixBlendMode === 'normal') return opacity !== '1';
  layer.opacity *= blursAway(filter) ? 0 : Number(/opacity\(([\d.]+)\)/.exec(filter)?.[1] ?? 1);
  const mask = gradientAlphas(maskImage);
  if (mask.length > 0) layer.opacity *= Math.max(...mask);
  layer.irregular ||= !/^(?:none|drop-shadow\(.*)$/.test(filter) || maskImage !== 'none' || mixBlendMode !== 'normal';
  return true;
}
