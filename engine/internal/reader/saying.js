// Finds elements by their whole text.

/**
 * The innermost rendered elements whose whole text is `wanted`, for a click on text that is no known control.
 * @param {string} wanted
 */
function elementsSaying(wanted) {
  const folded = squeeze(wanted).toLowerCase();
  /** @type {Element[]} */
  const found = [];
  /** @type {(element: Element, depth: number) => void} */
  const visit = (element, depth) => {
    if (UNREAD_TAGS.has(tagOf(element)) || depth > MAX_DEPTH || found.length > 20) return;
    const before = found.length;
    let mentions = false;
    for (const child of childrenOf(element)) {
      if (child instanceof Element) visit(child, depth + 1);
      if (child instanceof Text && child.data.trim()) mentions ||= folded.includes(squeeze(child.data).toLowerCase());
    }
    const isInnermost = mentions && found.length === before;
    if (isInnermost && isRendered(element) && shownText(element).toLowerCase() === folded) found.push(element);
  };
  const root = documentElementOf(document);
  if (root) visit(root, 0);
  return found;
}
