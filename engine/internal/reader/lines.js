// Turns the walk's flat list of tokens into lines. The short keys are those of wire.Line.

/**
 * @typedef {{t?: string, c?: number, b?: boolean}} Part
 * @typedef {{k?: string, l?: number, p: Part[], f?: number}} Line
 * @typedef {{open: string, level?: number}} Opening starts lines of a kind, until its CLOSE
 * @typedef {{line: Line}} WholeLine
 * @typedef {string | number | Control | Opening | WholeLine} Token
 */

const BREAK = 0;
const CELL = 1;
const CLOSE = 2;

/** A row or list item longer than this is page layout, and keeps its own lines. */
const MAX_ONE_LINE_TOKENS = 400;
const MAX_ONE_LINE_LENGTH = 1500;
const MAX_ONE_LINE_FIELDS = 12;

/**
 * Joins the tokens from `start` into one line, unless they hold more structure than a line can.
 * @param {Token[]} tokens
 * @param {number} start
 * @param {boolean} isRow a row also swallows the list items in its cells
 */
function joinIntoOneLine(tokens, start, isRow) {
  if (tokens.length - start > MAX_ONE_LINE_TOKENS) return false;
  let [length, fields] = [0, 0];
  for (let i = start; i < tokens.length; i++) {
    const token = tokens[i];
    if (typeof token === 'string') length += token.length;
    else if (typeof token === 'object' && 'i' in token) fields += token.in ? 1 : 0;
    else if (typeof token === 'object' && !(isRow && 'open' in token && token.open === 'item')) return false;
  }
  if (length > MAX_ONE_LINE_LENGTH || fields > MAX_ONE_LINE_FIELDS) return false;
  for (let i = start; i < tokens.length; i++) {
    const token = tokens[i];
    if (token === BREAK || token === CLOSE || typeof token === 'object' && 'open' in token) tokens[i] = ' ';
  }
  return true;
}

/**
 * @param {Token[]} tokens
 * @returns {Line[]}
 */
function assembleLines(tokens) {
  /** @type {Line[]} */
  const lines = [];
  /** @type {Opening[]} */
  const openings = [];
  /** @type {Part[]} */
  let parts = [];
  let text = '';

  const endText = () => {
    const tidy = openings.at(-1)?.open === 'code' ? text.trimEnd() : squeeze(text);
    if (tidy) parts.push({ t: tidy });
    text = '';
  };
  const endLine = () => {
    endText();
    while (parts.at(-1)?.b) parts.pop();
    const opening = openings.findLast(({ open }) => open === 'alert' || open === 'error') ?? openings.at(-1);
    if (parts.length > 0) lines.push({ k: opening?.open || undefined, l: opening?.level, p: parts });
    parts = [];
  };

  for (const token of tokens) {
    if (typeof token === 'string') {
      text += token;
    } else if (token === CELL && openings.at(-1)?.open === 'row') {
      endText();
      parts.push({ b: true });
    } else if (typeof token === 'object' && 'i' in token) {
      endText();
      // A first cell that held only this field's label has nothing left to show.
      if (parts.length === 1 && parts[0].b && token.in && token.in !== 'checkbox') parts = [];
      parts.push({ c: token.i });
    } else {
      endLine();
      if (token === CLOSE) openings.pop();
      else if (typeof token === 'object' && 'open' in token) openings.push(token);
      else if (typeof token === 'object') lines.push(token.line);
    }
  }
  endLine();
  return lines;
}
