// What a picture of the page needs to know: where the controls are, and what scrolls by itself.

/** A box that scrolls and takes less of the window than this is a widget, whose content a picture need not show. */
const MIN_PANE_SHARE = 0.15;
/** Less than this out of sight is rounding or padding. */
const MIN_HIDDEN_PIXELS = 24;

/**
 * The boxes of the controls that can be seen, in this document's window.
 * @param {number[]} ids
 */
function controlBoxes(ids) {
  return ids.flatMap((id) => {
    const element = elementOf(id);
    const surface = element && surfacesOf(element)[0];
    if (!element || !surface) return [];
    const { x, y, width, height } = rectOf(surface);
    const isInWindow = !samplePoints(surface).next().done;
    // Beyond the window nothing can be hit, so there only a box that cuts the control off hides it.
    const isSeen = isInWindow ? !findPoint(element, { attempt: 0, anyState: true }).problem : !isCutOff(surface);
    return isSeen ? [{ id, x, y, width, height }] : [];
  });
}

/**
 * Moves boxes from a frame's window into this one, and drops those outside the frame.
 * @param {Element} frame
 * @param {(Point & {width: number, height: number})[]} boxes
 */
function boxesOutOfFrame(frame, boxes) {
  const isInside = (/** @type {typeof boxes[0]} */ { x, y, width, height }) => (
    x + width > 0 && y + height > 0 && x < frame.clientWidth && y < frame.clientHeight);
  return boxes.filter(isInside).map((box) => {
    const corner = outOfFrame(frame, box);
    const opposite = outOfFrame(frame, { x: box.x + box.width, y: box.y + box.height });
    return { ...box, ...corner, width: opposite.x - corner.x, height: opposite.y - corner.y };
  });
}

/** @param {Element} element */
function isCutOff(element) {
  const own = rectOf(element);
  return lineage(element).slice(1).some((around) => {
    const style = getComputedStyle(around);
    if (isOffPage(around, style)) return true;
    if (style.overflowY === 'visible' || matches(around, 'html, body')) return false;
    const box = rectOf(around);
    return own.top >= box.bottom || own.bottom <= box.top || own.left >= box.right || own.right <= box.left;
  });
}

/** Returns the panes that scroll by themselves and have content out of sight, the largest first. */
function scrollingPanes() {
  const area = (/** @type {Element} */ box) => box.clientWidth * box.clientHeight;
  const isPane = (/** @type {Element} */ box) => box !== document.scrollingElement &&
    area(box) >= MIN_PANE_SHARE * innerWidth * innerHeight && hiddenHeightOf(box) >= MIN_HIDDEN_PIXELS &&
    /auto|scroll/.test(getComputedStyle(box).overflowY) && isRendered(box);
  const roots = watchedRootList.flatMap((reference) => reference.deref() ?? []);
  return roots.flatMap((root) => [...root.querySelectorAll('*')]).filter(isPane).sort((a, b) => area(b) - area(a));
}

/** @type {(box: Element) => number} */
const hiddenHeightOf = (box) => box.scrollHeight - box.clientHeight;

/** Says how many pixels are out of sight in the largest pane, and in the document as a whole. */
function hiddenHeights() {
  const [pane, root] = [scrollingPanes()[0], document.scrollingElement];
  const whole = root ? hiddenHeightOf(root) : 0;
  return { pane: pane ? hiddenHeightOf(pane) : 0, whole: whole < MIN_HIDDEN_PIXELS ? 0 : whole };
}

/** Where the panes were scrolled to before the window was made taller. @type {[Element, number][]} */
let paneScrolls = [];

function rememberScrolls() {
  paneScrolls = scrollingPanes().map((pane) => [pane, pane.scrollTop]);
  return true;
}

function restoreScrolls() {
  for (const [pane, top] of paneScrolls.splice(0)) pane.scrollTo({ top, behavior: 'instant' });
  return true;
}
