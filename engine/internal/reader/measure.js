// Measures runs of text against the paint around them.

const MIN_LINE_PIXELS = 4;
/** A line that shows less of its width than this is measured word by word. */
const WHOLE_LINE = 0.98;
const MAX_MEASURED_WORDS = 20000;

/** Keeps those parts of each run that a person can see. */
class Measuring {
  list = new BlockList();
  range = new Range();
  words = 0;
  cut = false;

  /** @param {Painting} painting */
  constructor(painting) {
    this.painting = painting;
  }

  /** @param {Run | string} run */
  add(run) {
    if (typeof run === 'string') return this.list.part(run);
    const { node, text, ink } = run;
    if (node instanceof Element) {
      const box = rectOf(node);
      if (!isLegibleBox(box) || this.painting.shareShown(middleOf(box), ink) === 0) return;
      return text ? this.list.add({ ...run, first: box, last: box }) : this.list.addFrame(node);
    }
    this.range.selectNode(node);
    const lines = [...this.range.getClientRects()].filter(isLegibleBox);
    const shares = lines.map((line) => this.painting.shareShown(line, ink));
    if (shares.every((share) => share === 0)) return;
    if (shares.some((share) => share < WHOLE_LINE)) return this.addWords(run, node);
    this.list.add({ ...run, first: lines[0], last: lines[lines.length - 1] });
  }

  /**
   * @param {Run} run
   * @param {Text} node
   */
  addWords(run, node) {
    for (const { 0: text, index } of run.text.matchAll(/\s+|[^\s\u0e00-\u0e7f\u3000-\u9fff]+|[^]/gu)) {
      this.cut ||= ++this.words > MAX_MEASURED_WORDS;
      if (this.cut) return this.list.end();
      if (!text.trim()) {
        this.list.part(text);
        continue;
      }
      this.range.setStart(node, index);
      this.range.setEnd(node, index + text.length);
      const box = this.range.getBoundingClientRect();
      const shown = box.width === 0 || this.painting.shareShown(box, run.ink) >= 0.5;
      if (shown) this.list.add({ ...run, text, first: box, last: box });
      else this.list.end(); // the words on each side of a hidden one make no phrase
    }
  }
}

/** @type {(box: DOMRect) => boolean} */
const isLegibleBox = (box) => box.height >= MIN_LINE_PIXELS && box.width >= 1;

/**
 * A frame may be far taller than the window that scrolls it, so only a line's height of it has to show.
 * @type {(box: DOMRect) => Bounds}
 */
function middleOf({ left, top, right, height }) {
  const line = Math.min(height, 20);
  const middle = top + Math.min(height, innerHeight) / 2;
  return { left, right, top: middle - line / 2, bottom: middle + line / 2 };
}
