// The painted boxes of a document, and what they do to text: cover it, or lie behind it in its own colour.

/**
 * @typedef {object} Paint
 * @property {Bounds} bounds
 * @property {Order} order
 * @property {Colour | null} colour null where it is no one colour, as with a picture
 * @property {() => boolean} isOpaque
 *
 * @typedef {object} Ink how a piece of text is painted
 * @property {Region} region
 * @property {Order} order
 * @property {Colour | null} colour null where it shows on any ground, as with a gradient or an outline
 */

const OPAQUE_ALPHA = 0.95;
/** Text that differs from its ground by less than this, of 255, cannot be read. */
const MIN_CONTRAST = 10;
/** Paint is filed by bands of this height, so that each piece of text meets only what is near it. */
const BAND_PIXELS = 256;
const MAX_BANDS = 4000;
const PICTURE_TAGS = new Set(['img', 'canvas', 'video', 'svg', 'iframe', 'object', 'embed']);
const WHITE = { red: 255, green: 255, blue: 255, alpha: 1 };

/** @type {(y: number) => number} */
const bandOf = (y) => Math.max(-MAX_BANDS, Math.min(MAX_BANDS, Math.floor(y / BAND_PIXELS)));

/**
 * What a style paints in its box, or null if nothing.
 * @param {CSSStyleDeclaration} style
 * @param {Layer} layer
 * @param {Element | null} picture the element, if it shows a picture
 * @returns {Pick<Paint, 'colour' | 'isOpaque'> | null}
 */
function fillOf(style, layer, picture) {
  const { backgroundColor, backgroundImage } = style;
  const frosts = layer.separate && blursAway(style.backdropFilter);
  const isPatterned = backgroundImage !== 'none' || picture !== null || style.boxShadow.includes('inset');
  if (backgroundColor === NO_COLOUR && !isPatterned && !frosts) return null;
  if (style.visibility !== 'visible' || style.backgroundClip === 'text') return null;
  const colour = colourOf(backgroundColor);
  const alpha = () => {
    const isDrawable = picture instanceof HTMLImageElement || picture instanceof HTMLCanvasElement ||
      picture instanceof HTMLVideoElement;
    const stops = style.backgroundSize === 'auto' ? gradientAlphas(backgroundImage) : [];
    const content = isDrawable ? pictureAlpha(picture) : frameAlpha(picture);
    return Math.max(colour.alpha, content, stops.length > 0 ? Math.min(...stops) : 0);
  };
  /** @type {boolean | undefined} */
  let opaque;
  return {
    colour: isPatterned || layer.irregular ? null : { ...colour, alpha: colour.alpha * layer.opacity },
    isOpaque: () => opaque ??= !layer.irregular && (frosts ? 1 : alpha()) * layer.opacity >= OPAQUE_ALPHA,
  };
}

/**
 * How opaque the ground of a frame's document is. One that cannot be looked into may be clear.
 * @param {Element | null} element
 */
function frameAlpha(element) {
  const inner = element instanceof HTMLIFrameElement ? element.contentDocument : null;
  const grounds = inner ? [inner.documentElement, inner.body].filter(Boolean) : [];
  return Math.max(0, ...grounds.map((ground) => colourOf(getComputedStyle(ground).backgroundColor).alpha));
}

class Painting {
  /** @type {Map<Scroller, Map<number, Paint[]>>} */
  bands = new Map();

  /** @param {Colour | null} canvas the colour under all paint, if it is known */
  constructor(canvas) {
    this.canvas = canvas;
  }

  /**
   * @param {Pick<Paint, 'colour' | 'isOpaque'>} fill
   * @param {Bounds} box
   * @param {Region} region
   * @param {Order} order
   */
  add(fill, box, region, order) {
    const paint = { ...fill, bounds: intersection(box, region.clip), order };
    const bands = this.bands.get(region.scroller) ?? new Map();
    this.bands.set(region.scroller, bands);
    for (let band = bandOf(paint.bounds.top); band <= bandOf(paint.bounds.bottom); band++) {
      if (!bands.get(band)?.push(paint)) bands.set(band, [paint]);
    }
  }

  /**
   * How much of the width of a box of text a person can see, with scrolling: from 0 to 1.
   * @param {Bounds} box
   * @param {Ink} ink
   */
  shareShown(box, ink) {
    const [width, height] = [box.right - box.left, box.bottom - box.top];
    /** @type {Paint[]} */
    const behind = [];
    let share = 1;
    let reach = box;
    for (let /** @type {Region | null} */ region = ink.region; region; region = region.scroller.outer) {
      reach = intersection(reach, region.clip);
      if (reach.bottom - reach.top < height / 2) return 0;
      let open = reach.right - reach.left;
      // The letters themselves fill only the middle of their box.
      const [top, bottom] = [reach.top + height / 3, reach.bottom - height / 3];
      const x = Math.max(reach.left, Math.min(reach.right, box.left + width / 2));
      const y = Math.max(top, Math.min(bottom, box.top + height / 2));
      for (const paint of this.bands.get(region.scroller)?.get(bandOf(y)) ?? []) {
        const { bounds } = paint;
        if (bounds.top > y || bounds.bottom < y || bounds.left > reach.right || bounds.right < reach.left) continue;
        if (compareOrders(paint.order, ink.order) < 0) {
          if (bounds.left <= x && x <= bounds.right) behind.push(paint);
        } else if (bounds.top <= top && bounds.bottom >= bottom && paint.isOpaque()) {
          open = Math.min(open, Math.max(bounds.left - reach.left, 0) + Math.max(reach.right - bounds.right, 0));
        }
      }
      share = Math.min(share, open / width);
      if (share <= 0) return 0;
      reach = sweep(reach, region.scroller);
    }
    if (!ink.colour || !this.blendsIn(ink.colour, behind)) return share;
    // A fixed bar lies over content that scrolls apart from it.
    return this.blendsIn(ink.colour, [...new Set([...behind, ...this.under(box, ink.order)])]) ? 0 : share;
  }

  /**
   * The paint that is under the middle of a box right now, whatever scrolls it.
   * @param {Bounds} box
   * @param {Order} order
   */
  under(box, order) {
    const [x, y] = [(box.left + box.right) / 2, (box.top + box.bottom) / 2];
    /** @type {(bounds: Bounds) => boolean} */
    const holds = ({ left, top, right, bottom }) => left <= x && x <= right && top <= y && y <= bottom;
    return [...this.bands]
      .flatMap(([{ outer }, bands]) => (!outer || holds(outer.clip) ? bands.get(bandOf(y)) ?? [] : []))
      .filter((paint) => holds(paint.bounds) && compareOrders(paint.order, order) < 0);
  }

  /**
   * @param {Colour} colour
   * @param {Paint[]} behind
   */
  blendsIn(colour, behind) {
    let ground = this.canvas;
    for (const paint of behind.sort((one, other) => compareOrders(one.order, other.order))) {
      if (paint.colour?.alpha === 1) ground = paint.colour;
      else ground = ground && paint.colour && blend(paint.colour, ground);
    }
    return ground !== null && colourDistance(blend(colour, ground), ground) < MIN_CONTRAST;
  }
}
