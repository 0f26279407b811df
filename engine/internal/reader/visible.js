// The text a person could see, which alone can meet a criterion. This is stricter than the reading:
// it works out where each piece of text is painted and what is painted over it, and leaves out what fields hold.

const MIN_OPACITY = 0.05;
/** Elements that stay part of a sentence when a style makes boxes of them. */
const PHRASING_TAGS = new Set(['span', 'a', 'b', 'strong', 'i', 'em', 'u', 's', 'del', 'ins', 'mark', 'small', 'sub',
  'sup', 'code', 'kbd', 'samp', 'var', 'time', 'data', 'output', 'abbr', 'bdi', 'cite', 'q', 'label', 'font']);
const CELL_ROLES = /^(?:(?:grid)?cell|(?:column|row)header|button|tab|listitem|menuitem|option)$/;

/**
 * @typedef {object} Visit an element, and how the one around it is painted
 * @property {Element} element
 * @property {CSSStyleDeclaration} style
 * @property {string} display
 * @property {Layer} layer
 * @property {Setting} setting
 *
 * @typedef {object} Run text that is yet to be measured
 * @property {Text | Element} node an element stands for text that has no node, and gives it its box
 * @property {string} text
 * @property {Ink} ink
 * @property {Setting} setting
 * @property {CSSStyleDeclaration} style
 */

/** Returns the blocks of visible text in order, with one in the place of each visible frame. */
function visibleText() {
  const root = documentElementOf(document);
  if (!root) return { blocks: [] };
  const survey = new Survey(root);
  survey.walk(root);
  const measuring = new Measuring(survey.painting);
  for (const run of survey.runs) measuring.add(run);
  measuring.list.end();
  const [loaded] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType('navigation'));
  return { blocks: measuring.list.blocks, status: loaded?.responseStatus, partial: survey.cut || measuring.cut };
}

/** Gathers a document's paint and its runs of text. Text can be judged only once all the paint is known. */
class Survey {
  /** @type {(Run | string)[]} a string is white space */
  runs = [];
  textLength = 0;
  cut = false;

  /** @param {Element} root */
  constructor(root) {
    this.layers = new Layers(root);
    const style = getComputedStyle(root);
    const isBare = style.backgroundColor === NO_COLOUR && style.backgroundImage === 'none';
    /** Its background is that of the whole window. */
    this.ground = isBare ? selectAll(root, ':scope > body')[0] : root;
    const schemes = selectAll(root, 'meta[name=color-scheme]').map((meta) => attr(meta, 'content')) + style.colorScheme;
    // A frame shows the page around it through its own canvas.
    this.painting = new Painting(window === top && !schemes.includes('dark') ? WHITE : null);
  }

  /**
   * Keeps its own stack, as a script can nest elements deeper than calls can.
   * @param {Element} root
   */
  walk(root) {
    const setting = { block: root, item: null, link: null, struck: false, inked: false };
    const layer = this.layers.outermost;
    const outside = { element: root, style: getComputedStyle(root), display: '', layer, setting };
    /** @type {{visit: Visit, rest: Node[]}[]} */
    const stack = [{ visit: outside, rest: [root] }];
    while (stack.length > 0 && !this.cut) {
      const { visit, rest } = stack[stack.length - 1];
      const node = rest.pop();
      if (node instanceof Text) {
        this.addText(node, node.data, visit);
      } else if (node instanceof Element) {
        const inner = this.enter(node, visit);
        if (inner) stack.push({ visit: inner, rest: childrenOf(node).reverse() });
      } else if (!node) {
        stack.pop();
        if (stack.length > 0) this.addGenerated(visit, '::after');
      }
    }
  }

  /**
   * Takes in an element's own paint, and returns null if its children show nothing.
   * @param {Element} element
   * @param {Visit} outer
   * @returns {Visit | null}
   */
  enter(element, outer) {
    const tag = tagOf(element);
    if (UNREAD_TAGS.has(tag) && tag !== 'video') return null;
    const style = getComputedStyle(element);
    const display = style.display;
    if (display === 'none') return null;
    if (tag === 'br') this.runs.push(LINE_BREAK);
    const layer = this.layers.of(element, style, display, outer.layer, outer.display);
    const visit = { element, style, display, layer, setting: outer.setting };
    if (display === 'contents') return { ...visit, display: outer.display };
    visit.setting = settingOf(visit, outer);
    this.addPaint(visit, tag);
    const skipping = display === 'inline' ? 'visible' : style.contentVisibility;
    if (skipping === 'hidden') return null;
    if (skipping === 'auto') layer.flow = layer.absolute = regionNotLaidOut(layer.flow);
    if (tag === 'iframe' || tag === 'frame') {
      this.addText(element, '', visit);
    } else if (element instanceof HTMLInputElement) {
      if (shownText(element)) this.addText(element, shownText(element), visit);
    } else if (!holdsNoText(element, tag)) {
      this.addGenerated(visit, '::before');
      return visit;
    }
    return null;
  }

  /**
   * @param {Visit} visit
   * @param {string} tag
   */
  addPaint({ element, style, display, layer }, tag) {
    const { layers, painting } = this;
    if (tag === 'dialog' && matches(element, ':modal')) {
      const backdrop = getComputedStyle(element, '::backdrop');
      const fill = fillOf(backdrop, { ...layers.outermost, separate: true, opacity: Number(backdrop.opacity) }, null);
      if (fill) painting.add(fill, EVERYWHERE, layers.screen, layer.order);
    }
    const fill = fillOf(style, layer, PICTURE_TAGS.has(tag) ? element : null);
    if (!fill) return;
    if (element === this.ground) return painting.add(fill, EVERYWHERE, layers.screen, [-Infinity]);
    // A sticky box moves off whatever it lies on.
    if (style.position === 'sticky') fill.isOpaque = () => false;
    const boxes = display === 'inline' ? Element.prototype.getClientRects.call(element) : [rectOf(element)];
    for (const box of boxes) painting.add(fill, box, layer.own, layers.backgroundOrder(layer));
  }

  /**
   * Takes in what a style puts before or after an element's content: words, or a layer of paint.
   * @param {Visit} visit
   * @param {string} pseudo
   */
  addGenerated(visit, pseudo) {
    const { element } = visit;
    // Asking is dear, and a style seldom picks out an element that has neither class nor id.
    const isPlain = !Element.prototype.hasAttributes.call(element) && visit.style.position === 'static';
    if (isPlain && tagOf(element) !== 'body') return;
    const style = getComputedStyle(element, pseudo);
    const { content } = style;
    if (content === 'none' || content === 'normal' || style.display === 'none') return;
    const layer = { ...visit.layer };
    const position = style.position;
    const hasEffect = [applyTransform(layer, style), applyEffects(layer, style)].includes(true);
    this.layers.stack(layer, style, position, visit.display, hasEffect);
    const fill = position === 'absolute' || position === 'fixed' ? fillOf(style, layer, null) : null;
    if (fill) {
      const { box, isExact } = generatedBox(visit, style);
      const region = position === 'fixed' ? this.layers.screen : layer.absolute;
      const paint = isExact ? fill : { colour: null, isOpaque: () => false };
      this.painting.add(paint, box, region, this.layers.backgroundOrder(layer));
    }
    const words = /^"((?:[^"\\]|\\.)*)"/.exec(content)?.[1].replace(/\\(a )?/g, (_, newline) => (newline ? ' ' : ''));
    // Marks and single letters are separators and icons.
    if (words && /[\p{L}\p{N}]{2}/u.test(words) && style.transform === 'none') {
      this.addText(element, ` ${words} `, { ...visit, style, layer });
    }
  }

  /**
   * @param {Text | Element} node
   * @param {string} text
   * @param {Visit} visit
   */
  addText(node, text, { style, layer, setting }) {
    const keepsLines = text.includes('\n') && style.getPropertyValue('white-space-collapse') !== 'collapse';
    if (node instanceof Text && !text.trim()) {
      this.runs.push(keepsLines ? LINE_BREAK : ' ');
      return;
    }
    if (layer.opacity < MIN_OPACITY || style.visibility !== 'visible') return;
    const colour = text ? inkColour(node, style, layer, setting) : null;
    if (colour && colour.alpha < MIN_OPACITY) return;
    this.textLength += text.length;
    this.cut = this.textLength > MAX_TEXT_LENGTH;
    const ink = { region: layer.flow, order: this.layers.textOrder(layer), colour: layer.irregular ? null : colour };
    // These replacements keep each character in its place. Icon fonts live in the private-use area.
    const plain = text.replaceAll('\n', keepsLines ? LINE_BREAK : ' ').replace(/[\uE000-\uF8FF]/g, ' ');
    if (!this.cut) this.runs.push({ node, text: plain.replaceAll(WORD_EDGE, '\u2060'), ink, setting, style });
  }
}

/** @type {(element: Element, tag: string) => boolean} */
const holdsNoText = (element, tag) =>
  OPAQUE_TAGS.has(tag) || tag === 'video' || isEditor(element) || explicitRole(element) === 'textbox';

/**
 * @param {Visit} visit
 * @param {Visit} outer
 * @returns {Setting}
 */
function settingOf({ element, style, display }, outer) {
  const tag = tagOf(element);
  const setting = { ...outer.setting };
  const flows = display === 'inline' || display.startsWith('ruby');
  const isFlexItem = outer.display.endsWith('flex');
  const isPhrasing = (PHRASING_TAGS.has(tag) || tag.includes('-')) && !CELL_ROLES.test(explicitRole(element));
  if (isFlexItem && isPhrasing) setting.item = element;
  else if (tag === 'rt' || !flows && !(display.startsWith('inline') && isPhrasing)) setting.block = element;
  if (tag === 'a' || tag === 'label') setting.link = element;
  // A line through an element does not reach the boxes that float or are placed in it.
  if (setting.struck && !flows && (display.startsWith('inline') || /absolute|fixed/.test(style.position))) {
    setting.struck = false;
  }
  setting.struck ||= style.textDecorationLine.includes('line-through');
  setting.inked ||= style.backgroundClip === 'text';
  return setting;
}

/**
 * @param {Text | Element} node
 * @param {CSSStyleDeclaration} style
 * @param {Layer} layer
 * @param {Setting} setting
 * @returns {Colour | null}
 */
function inkColour(node, style, layer, setting) {
  if (setting.inked || style.textShadow !== 'none' || style.webkitTextStrokeWidth !== '0px') return null;
  if (parentNodeOf(node) instanceof SVGTextContentElement) {
    if (style.stroke !== 'none') return null;
    const fill = colourOf(style.fill === 'none' ? NO_COLOUR : style.fill);
    return { ...fill, alpha: fill.alpha * Number(style.fillOpacity) * layer.opacity };
  }
  const colour = colourOf(style.webkitTextFillColor);
  return { ...colour, alpha: colour.alpha * layer.opacity };
}

/**
 * The box of a positioned pseudo-element, which has no node to measure.
 * @param {Visit} owner
 * @param {CSSStyleDeclaration} style
 */
function generatedBox({ element, style: ownerStyle }, style) {
  const isFixed = style.position === 'fixed';
  const placesIt = ownerStyle.position !== 'static';
  const around = placesIt || !(element instanceof HTMLElement) ? element : element.offsetParent ?? element;
  const origin = isFixed ? { left: 0, top: 0 } : rectOf(around);
  const [left, top] = [origin.left + parseFloat(style.left), origin.top + parseFloat(style.top)];
  const box = { left, top, right: left + parseFloat(style.width), bottom: top + parseFloat(style.height) };
  const isExact = !Object.values(box).some(isNaN) && style.transform === 'none' && style.translate === 'none' &&
    style.scale === 'none' && style.clipPath === 'none';
  return { box: isExact ? box : rectOf(around), isExact };
}
