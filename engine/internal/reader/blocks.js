// Joins pieces of visible text into blocks. The short keys and the marks are those of outline.Block.

/**
 * @typedef {object} Piece
 * @property {string} text
 * @property {Bounds} first the box of its first line
 * @property {Bounds} last
 * @property {Setting} setting
 * @property {CSSStyleDeclaration} style
 *
 * @typedef {object} Setting what the elements around a piece make of it
 * @property {Element} block
 * @property {Element | null} item the flex item that it is in, within that block
 * @property {Element | null} link
 * @property {boolean} struck
 * @property {boolean} inked a background is clipped to the text
 *
 * @typedef {{t: string, s?: string, f?: number, frame?: number}} Block frame is the id of a frame element
 */

const GAP = '\n';
const LINE_BREAK = '\r';
const SEAM = '\u200a';
const WORD_EDGE = '\u200b';
/** Distances between two pieces, in heights of their line: less than a space, and more than one. */
const TOUCHING = 0.12;
const APART = 0.7;
const UNSPACED = /[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}ー\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]+/gu;

/** @type {Intl.Segmenter | undefined} */
let wordFinder;

/**
 * Marks the words of scripts without spaces, which takes the browser's dictionaries.
 * @param {string} text
 */
function markWords(text) {
  return text.replace(UNSPACED, (run) => {
    wordFinder ??= new Intl.Segmenter(undefined, { granularity: 'word' });
    return Array.from(wordFinder.segment(run), ({ segment }) => WORD_EDGE + segment).join('') + WORD_EDGE;
  });
}

/**
 * What a reader sees between two pieces, or null if they are in different blocks.
 * @param {Piece} before
 * @param {Piece} after
 */
function jointOf(before, after) {
  if (before.setting.block !== after.setting.block) return null;
  const [one, other] = [before.last, after.first];
  const height = Math.min(one.bottom - one.top, other.bottom - other.top);
  const sameLine = Math.min(one.bottom, other.bottom) - Math.max(one.top, other.top) > height / 3;
  const distance = Math.max(other.left - one.right, one.left - other.right) / height;
  if (before.setting.item !== after.setting.item && (!sameLine || distance > APART)) return null;
  const leavesLink = before.setting.link && before.setting.link !== after.setting.link;
  const spaced = distance > TOUCHING || /^\s/.test(after.text);
  if (leavesLink && (after.setting.link || spaced) || sameLine && distance > APART) return GAP;
  if (!sameLine || distance > TOUCHING) return SEAM;
  if (before.style === after.style) return '';
  // An icon's name in a font of icons, or a count in a badge, touches its neighbour and is no part of the word.
  const seam = before.text.slice(-1) + after.text[0];
  const startsAnew = /^(?:\p{Ll}\p{Lu}|\p{L}\d)/u.test(seam) && before.text.length > 1;
  return startsAnew || /^\w\w/.test(seam) && before.style.fontFamily !== after.style.fontFamily ? SEAM : '';
}

/**
 * The one character that stands for a run of white space.
 * @param {string} space
 */
function oneSpace(space) {
  if (space.includes(GAP)) return GAP;
  if (space.includes(LINE_BREAK)) return LINE_BREAK;
  return space === SEAM ? SEAM : ' ';
}

class BlockList {
  /** @type {Block[]} */
  blocks = [];
  text = '';
  withStruck = '';
  /** @type {Piece | null} */
  previous = null;

  /** @param {Piece} piece */
  add(piece) {
    const joint = this.previous ? jointOf(this.previous, piece) : '';
    if (joint === null) this.end();
    else this.part(joint);
    this.text += piece.setting.struck ? ' ' : piece.text;
    this.withStruck += piece.text;
    this.previous = piece;
  }

  /** @param {string} space */
  part(space) {
    this.text += space;
    this.withStruck += space;
  }

  /** @param {Element} frame */
  addFrame(frame) {
    this.end();
    this.blocks.push({ t: '', frame: idOf(frame) });
  }

  end() {
    const tidy = (/** @type {string} */ text) => markWords(text.replace(/\s+/g, oneSpace).trim());
    const [t, s] = [tidy(this.text), this.text === this.withStruck ? '' : tidy(this.withStruck)];
    if (t || s) this.blocks.push({ t, s: s || undefined });
    this.text = this.withStruck = '';
    this.previous = null;
  }
}
