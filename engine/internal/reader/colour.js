// Colours as the screen gets them, in whatever space a style wrote them.

/** @typedef {{red: number, green: number, blue: number, alpha: number}} Colour channels to 255, alpha to 1 */

const NO_COLOUR = 'rgba(0, 0, 0, 0)';
const COLOUR_FUNCTION = /\b(?:rgba?|color|(?:ok)?l(?:ab|ch))\([^()]*\)/g;
/** A page that animates a colour makes new ones without end. */
const MAX_KNOWN_COLOURS = 5000;

/** @type {Map<string, Colour>} */
const knownColours = new Map();
/** @type {OffscreenCanvasRenderingContext2D | undefined} */
let swatch;

function newSwatch() {
  const context = new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true });
  return /** @type {OffscreenCanvasRenderingContext2D} */ (context);
}

/**
 * @param {OffscreenCanvasRenderingContext2D} context
 * @returns {Colour}
 */
function colourOfSwatch(context) {
  const [red, green, blue, alpha] = context.getImageData(0, 0, 1, 1).data;
  return { red, green, blue, alpha: alpha / 255 };
}

/**
 * @param {string} computed a colour as a computed style gives it
 * @returns {Colour}
 */
function colourOf(computed) {
  let colour = knownColours.get(computed);
  if (!colour) {
    colour = parseRGB(computed) ?? paintSwatch(computed);
    if (knownColours.size === MAX_KNOWN_COLOURS) knownColours.clear();
    knownColours.set(computed, colour);
  }
  return colour;
}

/**
 * Nearly every colour is in this form, and reading it spares the page a canvas.
 * @param {string} computed
 * @returns {Colour | null}
 */
function parseRGB(computed) {
  const channels = /^rgba?\(([\d., ]+)\)$/.exec(computed)?.[1].split(',').map(Number);
  if (!channels) return null;
  const [red, green, blue, alpha = 1] = channels;
  return { red, green, blue, alpha };
}

/** @param {string} computed */
function paintSwatch(computed) {
  swatch ??= newSwatch();
  swatch.clearRect(0, 0, 1, 1);
  swatch.fillStyle = 'black'; // stays for what is no colour, such as an SVG's pattern
  swatch.fillStyle = computed;
  swatch.fillRect(0, 0, 1, 1);
  return colourOfSwatch(swatch);
}

/**
 * The alpha of each stop of a gradient. An image that is no gradient has none.
 * @param {string} image
 */
function gradientAlphas(image) {
  if (image.includes('url(')) return [];
  return (image.match(COLOUR_FUNCTION) ?? []).map((stop) => colourOf(stop).alpha);
}

/**
 * The mean alpha of a picture, or 0 where that cannot be told, as for one from another origin.
 * @param {HTMLImageElement | HTMLCanvasElement | HTMLVideoElement} picture
 */
function pictureAlpha(picture) {
  const context = newSwatch(); // a picture from another origin spoils the canvas for good
  try {
    context.imageSmoothingQuality = 'high';
    context.drawImage(picture, 0, 0, 1, 1);
    return colourOfSwatch(context).alpha;
  } catch {
    return 0;
  }
}

/**
 * What shows when one colour is painted on an opaque one.
 * @param {Colour} above
 * @param {Colour} below
 * @returns {Colour}
 */
function blend(above, below) {
  /** @type {(channel: 'red' | 'green' | 'blue') => number} */
  const mix = (channel) => above[channel] * above.alpha + below[channel] * (1 - above.alpha);
  return { red: mix('red'), green: mix('green'), blue: mix('blue'), alpha: 1 };
}

/**
 * @param {Colour} one
 * @param {Colour} other
 */
function colourDistance(one, other) {
  return Math.max(Math.abs(one.red - other.red), Math.abs(one.green - other.green), Math.abs(one.blue - other.blue));
}
