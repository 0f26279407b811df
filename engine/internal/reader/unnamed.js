// Names for controls that have no words: from their picture, their place in a drawing, or their markup.

const ICON_SETS = 'fa|bi|mdi|icon|glyphicon|dashicons|octicon|lucide|ri|ti|pi|codicon|anticon|feather|oi|uil|ph';
const ICON_STYLES = 'solid|regular|light|brands|fw|[sx]m|[xl]g|small|large|only|left|right|button|btn|wrap\\w*|\\d';
const ICON_CLASS = new RegExp(`(?:^|\\s)(?:${ICON_SETS})-(?!(?:${ICON_STYLES})(?:x?\\s|x?$))([a-z][a-z-]*)`);
/** Words of class and file names that say how a thing looks or is built, and not what it is. */
const PLAIN_WORDS = new Set(`
  icon icons ico ic img image svg png gif btn button buttons link item items sprite sprites glyph symbol small large
  sm md lg xl xs outline outlined filled solid regular round rounded default primary secondary active disabled hover
  root wrapper container inner outer box js ui css sc mui base material inline block flex grid relative absolute
  cursor pointer text bg border center left right top bottom none auto full white black gray grey px py mx my ml mr
  mt mb pl pr pt pb fa fas far clickable ng star inserted data assets static index logo2x`.trim().split(/\s+/));
const NAMING_ATTRIBUTES = ['data-tooltip', 'data-tooltip-content', 'data-tip', 'data-title', 'data-original-title',
  'data-bs-original-title', 'data-bs-title', 'data-label', 'data-name', 'name'];
/** An unnamed control no larger than this is called an icon. */
const MAX_ICON_SIDE = 64;
/** How far from a shape its label may stand. */
const MAX_LABEL_GAP = 30;
const MAX_DRAWING_LABELS = 2000;
const HUES = ['red', 'orange', 'yellow', 'green', 'green', 'green', 'cyan', 'blue', 'blue', 'purple', 'pink', 'pink'];

/**
 * The telling words of a class, file or id, as "trash can" for "ic_trashCan-24px". A generated name has none.
 * @param {string} name
 */
function wordsOfCode(name) {
  const words = name.replace(/([a-z])([A-Z][a-z])/g, '$1 $2').split(/[^A-Za-z\d]+/)
    .filter((word) => /^[A-Z]?[a-z]{2,}$/.test(word) && /[aeiouy]/i.test(word)).map((word) => word.toLowerCase());
  return words.filter((word) => !PLAIN_WORDS.has(word)).slice(0, 4).join(' ');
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
    (part) => ICON_CLASS.exec(attr(part, 'class') ?? '')?.[1].replaceAll('-', ' ') ?? '',
    (part) => wordsOfCode(attr(part, 'data-icon') ?? attr(part, 'icon') ?? attr(part, 'data-lucide') ?? ''),
    (part) => wordsOfCode(/^(.*)icon$/i.exec(attr(part, 'data-testid') ?? '')?.[1] ?? ''),
    pictureWords,
  ];
  for (const source of sources) {
    for (const part of parts) {
      const words = source(part);
      if (words) return `${words} ${Math.max(width, height) <= MAX_ICON_SIDE ? 'icon' : 'picture'}`;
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
  const classes = (attr(element, 'class') ?? '').split(/\s+/).filter((name) => !/[:[/]|^(?:css|sc|Mui)/.test(name));
  const codes = [attr(element, 'data-action'), attr(element, 'data-testid'), attr(element, 'id'), ...classes.reverse()];
  const words = codes.map((code) => wordsOfCode(code ?? '')).find(Boolean) ?? '';
  const { width, height } = rectOf(element);
  return words && Math.max(width, height) <= MAX_ICON_SIDE ? `${words} icon` : words;
}

/** The labels of each drawing, kept until the running call ends. @type {Map<Element, {text: string, box: DOMRect}[]>} */
const labelsByDrawing = new Map();

/** @param {Element} drawing */
function drawingLabels(drawing) {
  let labels = labelsByDrawing.get(drawing);
  if (!labels) {
    if (labelsByDrawing.size === 0) void Promise.resolve().then(() => labelsByDrawing.clear());
    labels = selectAll(drawing, 'text, foreignObject').slice(0, MAX_DRAWING_LABELS)
      .map((label) => ({ text: shownText(label), box: rectOf(label) }))
      .filter(({ text }) => text && text.length <= MAX_NEARBY_LENGTH);
    labelsByDrawing.set(drawing, labels);
  }
  return labels;
}

/**
 * Names a shape of a drawing by the label on or beside it, or else by its look and its place in the drawing.
 * @param {SVGGraphicsElement} shape
 */
function shapeName(shape) {
  const drawing = /** @type {Element} */ (shape.ownerSVGElement);
  const box = rectOf(shape);
  const gapTo = (/** @type {DOMRect} */ other) => Math.hypot(
    Math.max(0, other.left - box.right, box.left - other.right),
    Math.max(0, other.top - box.bottom, box.top - other.bottom));
  const offCentre = (/** @type {DOMRect} */ other) => Math.hypot(
    other.left + other.right - box.left - box.right, other.top + other.bottom - box.top - box.bottom);
  const isLine = matches(shape, 'line, polyline') || getComputedStyle(shape).fill === 'none';
  const near = isLine ? [] : drawingLabels(drawing).filter((label) => gapTo(label.box) <= MAX_LABEL_GAP);
  const label = near.sort((a, b) => gapTo(a.box) - gapTo(b.box) || offCentre(a.box) - offCentre(b.box))[0];
  const painted = tagOf(shape) === 'g' ? selectAll(shape, 'circle, ellipse, rect, path, polygon')[0] ?? shape : shape;
  const kind = { rect: 'rectangle', path: 'shape', g: 'shape', use: 'shape' }[tagOf(painted)] ?? tagOf(painted);
  if (label) return `${label.text} ${kind}`;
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
