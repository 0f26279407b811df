// Names for controls that have no words: from their picture, their place in a drawing, or their markup.

const ICON_SETS = 'fa|bi|mdi|icon|glyphicon|dashicons|octicon|lucide|ri|ti|pi|codicon|anticon|feather|oi|uil|ph';
const ICON_STYLES = 'solid|regular|light|brands|fw|[sx]m|[xl]g|small|large|only|left|right|button|btn|wrap\\w*|\\d';
const ICON_CLASS = new RegExp(`(?:^|\\s)(?:${ICON_SETS})-(?!(?:${ICON_STYLES})(?:x?\\s|x?$))([a-z][a-z-]*)`);
/** Words of a picture's name that say how it is drawn, and not what it shows. */
const PICTURE_WORDS = new Set(`icon icons ico ic img svg png gif btn button sprite sprites glyph symbol small large
  sm md lg xl xs outline outlined filled solid regular rounded default white black gray grey`.split(/\s+/));
/** Words of a class or an id that say how a thing is laid out or built, and not what it is. */
const LAYOUT_WORDS = new Set([...PICTURE_WORDS, ...`image buttons link item items round
  primary secondary active disabled
  hover root wrapper container inner outer box ui base material inline block flex grid relative absolute cursor pointer
  text border center left right top bottom none auto full fa fas far clickable data justify shrink transition opacity
  hidden ghost`.split(/\s+/)]);
/** A class that a style library made, or that holds a condition or a value. */
const UTILITY_CLASS = /[:[/]|^(?:css-|sc-|ng-|Mui|bg-|text-)/;
const NAMING_ATTRIBUTES = ['data-tooltip', 'data-tooltip-content', 'data-tip', 'data-title', 'data-original-title',
  'data-bs-original-title', 'data-bs-title', 'data-label', 'data-name', 'name'];
/** An unnamed control no larger than this is called an icon. */
const MAX_ICON_SIDE = 64;
/** How far from a shape its label may stand. */
const MAX_LABEL_GAP = 30;
const MAX_DRAWING_PARTS = 2000;
const HUES = ['red', 'orange', 'yellow', 'green', 'green', 'green', 'cyan', 'blue', 'blue', 'purple', 'pink', 'pink'];

/**
 * The telling words of a class, file or id, as "trash can" for "ic_trashCan-24px". A generated name has none.
 * @param {string} name
 * @param {Set<string>} plain the words to leave out
 */
function wordsOfCode(name, plain = PICTURE_WORDS) {
  const words = name.replace(/([a-z])([A-Z][a-z])/g, '$1 $2').split(/[^A-Za-z\d]+/)
    .filter((word) => /^[A-Z]?[a-z]{2,}$/.test(word) && /[aeiouy]/i.test(word)).map((word) => word.toLowerCase());
  return words.filter((word) => !plain.has(word)).slice(0, 4).join(' ');
}

/**
 * The name of the file or symbol that draws an element, unless that holds many pictures.
 * @param {Element} element
 */
function pictureWords(element) {
  const addresses = [attr(element, 'src'), tagOf(element) === 'use' ? attr(element, 'href') : null,
    attr(element, 'xlink:href')];
  for (const pseudo of [null, '::before', '::after']) {
    const style = getComputedStyle(element, pseudo);
    const isSprite = /[1-9]\d*px/.test(style.backgroundPosition);
    const drawn = `${style.content} ${style.maskImage} ${isSprite ? '' : style.backgroundImage}`;
    addresses.push(/url\("([^"]*)"\)/.exec(drawn)?.[1] ?? null);
  }
  const address = addresses.find((found) => found && !/^(?:data|blob):/.test(found)) ?? '';
  const [file, symbol] = address.split('#');
  return wordsOfCode(symbol ?? file.split('?')[0].split('/').at(-1)?.split('.')[0] ?? '');
}

/**
 * What the markup says an icon shows, as "trash icon" for fa-trash, or ''.
 * @param {Element} element
 */
function iconName(element) {
  const parts = [element, ...selectAll(element, '*').slice(0, 4)];
  const { width, height } = rectOf(element);
  /** @type {((part: Element) => string)[]} */
  const sources = [
    (part) => ICON_CLASS.exec(attr(part, 'class') ?? '')?.[1].replaceAll('-', ' ').trim() ?? '',
    (part) => wordsOfCode(attr(part, 'data-icon') ?? attr(part, 'icon') ?? attr(part, 'data-lucide') ?? ''),
    (part) => wordsOfCode(/^(.*)icon$/i.exec(attr(part, 'data-testid') ?? '')?.[1] ?? ''),
    pictureWords,
  ];
  for (const source of sources) {
    for (const part of parts) {
      const words = source(part);
      const isLarge = source === pictureWords && Math.max(width, height) > MAX_ICON_SIDE;
      if (words) return `${words} ${isLarge ? 'picture' : 'icon'}`;
    }
  }
  return '';
}

/**
 * A name for a control that is no field and shows no words.
 * @param {Element} element
 */
function nameWithoutWords(element) {
  const given = NAMING_ATTRIBUTES.map((name) => squeeze(attr(element, name) ?? '')).find(Boolean) ?? '';
  if (given && given.length <= MAX_LABEL_LENGTH) return given;
  if (element instanceof SVGGraphicsElement && element.ownerSVGElement) return shapeName(element);
  const icon = iconName(element);
  if (icon) return icon;
  const classes = (attr(element, 'class') ?? '').split(/\s+/).filter((name) => !UTILITY_CLASS.test(name));
  const codes = [attr(element, 'data-action'), attr(element, 'data-testid'), attr(element, 'id'), ...classes.reverse()];
  const words = codes.map((code) => wordsOfCode(code ?? '', LAYOUT_WORDS)).find(Boolean) ?? '';
  const { width, height } = rectOf(element);
  return words && Math.max(width, height) <= MAX_ICON_SIDE ? `${words} icon` : words;
}

/** @typedef {{labels: {text: string, box: DOMRect}[], shapes: {tag: string, box: DOMRect}[]}} Drawing */

/** The parts of each drawing, kept until the running call ends. @type {Map<Element, Drawing>} */
const drawings = new Map();

/** @param {Element} svg */
function partsOfDrawing(svg) {
  let drawing = drawings.get(svg);
  if (!drawing) {
    if (drawings.size === 0) void Promise.resolve().then(() => drawings.clear());
    const all = (/** @type {string} */ selector) => selectAll(svg, selector).slice(0, MAX_DRAWING_PARTS);
    const labels = all('text, foreignObject').map((label) => ({ text: shownText(label), box: rectOf(label) }));
    drawing = {
      labels: labels.filter(({ text }) => text && text.length <= MAX_NEARBY_LENGTH),
      shapes: all('circle, ellipse, rect, polygon, use').map((shape) => ({ tag: tagOf(shape), box: rectOf(shape) })),
    };
    drawings.set(svg, drawing);
  }
  return drawing;
}

/** @type {(a: DOMRect, b: DOMRect) => number} */
const gapBetween = (a, b) => Math.hypot(
  Math.max(0, a.left - b.right, b.left - a.right), Math.max(0, a.top - b.bottom, b.top - a.bottom));
/** @type {(a: DOMRect, b: DOMRect) => number} */
const centresApart = (a, b) => Math.hypot(a.left + a.right - b.left - b.right, a.top + a.bottom - b.top - b.bottom) / 2;

/**
 * The text on or beside a shape, unless another shape of its kind is nearer to that text.
 * @param {Element} shape
 * @param {Element} svg
 */
function labelOfShape(shape, svg) {
  const [box, { labels, shapes }] = [rectOf(shape), partsOfDrawing(svg)];
  const near = labels.filter((label) => gapBetween(box, label.box) <= MAX_LABEL_GAP);
  near.sort((a, b) => gapBetween(box, a.box) - gapBetween(box, b.box) ||
    centresApart(box, a.box) - centresApart(box, b.box));
  const isOwn = (/** @type {DOMRect} */ label) => !shapes.some((other) => other.tag === tagOf(shape) &&
    gapBetween(other.box, box) > 0 && gapBetween(other.box, label) < gapBetween(box, label));
  return near.slice(0, 3).find((label) => isOwn(label.box))?.text ?? '';
}

/**
 * Names a shape of a drawing by its label, or else by its look and its place in the drawing.
 * @param {SVGGraphicsElement} shape
 */
function shapeName(shape) {
  const drawing = /** @type {Element} */ (shape.ownerSVGElement);
  const box = rectOf(shape);
  const isLine = matches(shape, 'line, polyline') || getComputedStyle(shape).fill === 'none';
  const label = isLine ? '' : labelOfShape(shape, drawing);
  const painted = tagOf(shape) === 'g' ? selectAll(shape, 'circle, ellipse, rect, path, polygon')[0] ?? shape : shape;
  const kind = { rect: 'rectangle', path: 'shape', g: 'shape', use: 'shape' }[tagOf(painted)] ?? tagOf(painted);
  if (label) return `${label} ${kind}`;
  const id = attr(shape, 'data-id') ?? attr(shape, 'id') ?? '';
  if (/^[A-Za-z][\w -]{1,30}$/.test(id) && (wordsOfCode(id) || /^[A-Z]{2,3}$/.test(id))) return `${id} ${kind}`;
  const origin = rectOf(drawing);
  const centre = [box.left + box.width / 2 - origin.left, box.top + box.height / 2 - origin.top].map(Math.round);
  const style = getComputedStyle(painted);
  return `${colourName(isLine ? style.stroke : style.fill)} ${kind} at ${centre.join(',')}`.trim();
}

/** @param {string} colour as it is computed */
function colourName(colour) {
  if (!colour.startsWith('rgb')) return '';
  const [red, green, blue] = (colour.match(/[\d.]+/g) ?? []).map(Number);
  const [low, high] = [Math.min(red, green, blue), Math.max(red, green, blue)];
  if (high - low < 30) return high < 60 ? 'black' : low > 225 ? 'white' : 'grey';
  const degrees = Math.atan2(Math.sqrt(3) * (green - blue), 2 * red - green - blue) * 180 / Math.PI;
  return HUES[Math.round((degrees + 360) / 30) % HUES.length];
}

/**
 * Makes up names for the controls that nothing else names. A field takes its heading,
 * its field name or its position. Icons share one name, so that the listing tells them apart by their row.
 * @param {Line[]} lines
 * @param {Control[]} controls
 */
function nameTheRest(lines, controls) {
  const nameless = new Map(controls.filter((control) => !control.n).map((control) => [control.i, control]));
  if (nameless.size === 0) return;
  let heading = '';
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const line of lines) {
    if (line.k === 'heading') heading = line.p.map((part) => part.t ?? '').join(' ').trim().slice(0, MAX_NEARBY_LENGTH);
    for (const control of line.p.flatMap((part) => nameless.get(part.c ?? 0) ?? [])) {
      const count = (counts.get(control.r + heading) ?? 0) + 1;
      counts.set(control.r + heading, count);
      if (!control.in && isIconSized(control)) control.n = 'icon';
      else if (heading) control.n = count === 1 ? heading : `${heading} ${count}`;
      else control.n = control.fn ?? `${control.r} ${count}`;
      control.mu = true;
      namesByPlace.set(control.i, control.n);
    }
  }
}

/** @param {Control} control */
function isIconSized(control) {
  const element = elementOf(control.i);
  return element !== null && Math.max(rectOf(element).width, rectOf(element).height) <= MAX_ICON_SIDE;
}
