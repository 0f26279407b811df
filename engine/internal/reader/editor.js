// Code editors, which draw their own text and take keys through a textarea with next to no room.

const MAX_CARET_WIDTH = 20;

/**
 * The editor that an element takes the keys for, if any.
 * @param {Element} element
 */
function editorAround(element) {
  if (!(element instanceof HTMLTextAreaElement) || !isRendered(element)) return undefined;
  const boxes = lineage(element).slice(0, 3);
  const isSliver = (/** @type {Element} */ box) => (
    getComputedStyle(box).display !== 'contents' && rectOf(box).width <= MAX_CARET_WIDTH);
  const hasNoRoom = rectOf(element).height <= 1 || isSliver(element) || isSliver(boxes[1]) && isFoldedAway(element);
  if (!hasNoRoom) return undefined;
  const editor = boxes.slice(1).find((box) => !isSliver(box) && rectOf(box).height > 1);
  if (!editor || matches(editor, 'body, form') || isFoldedAway(editor)) return undefined;
  return selectAll(editor, 'a[href], button, input, select').some(isRendered) ? undefined : editor;
}

/**
 * Offers text as a paste, which an editor neither indents nor completes, and says whether it was taken.
 * @param {Element} element
 * @param {string} text
 */
function offerPaste(element, text) {
  const clipboardData = new DataTransfer();
  clipboardData.setData('text/plain', text);
  const event = new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true, composed: true });
  // A terminal takes the text and only stops the event on its way up.
  let reachedTop = false;
  const note = () => { reachedTop = true; };
  addEventListener('paste', note);
  const cancelled = !element.dispatchEvent(event);
  removeEventListener('paste', note);
  return cancelled || !reachedTop;
}
