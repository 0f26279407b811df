// The flat tree, shadow roots included, and the numbers elements go by.
//
// A form's fields shadow its own properties (<input name="children">), even in
// an isolated world, so whatever may be a form is reached through prototypes.

/**
 * @param {object} prototype
 * @param {string} name
 * @returns {(node: Node) => any}
 */
function getterOf(prototype, name) {
  const get = /** @type {() => any} */ (Object.getOwnPropertyDescriptor(prototype, name)?.get);
  return (node) => get.call(node);
}

/** @type {(element: Element) => string} */
const tagOf = getterOf(Element.prototype, 'localName');
/** @type {(node: Node) => Node | null} */
const firstChildOf = getterOf(Node.prototype, 'firstChild');
/** @type {(node: Node) => Node | null} */
const nextSiblingOf = getterOf(Node.prototype, 'nextSibling');
/** @type {(node: Node) => Node | null} */
const parentNodeOf = getterOf(Node.prototype, 'parentNode');
/** @type {(element: Element) => ShadowRoot | null} */
const openRootOf = getterOf(Element.prototype, 'shadowRoot');
/** @type {(element: Element) => Element | null} */
const previousElementOf = getterOf(Element.prototype, 'previousElementSibling');
/** @type {(node: Node) => Element | null} */
const documentElementOf = getterOf(Document.prototype, 'documentElement');
/** @type {(node: Node) => string} */
const titleOf = getterOf(Document.prototype, 'title');

/** @type {(element: Element, name: string) => string | null} */
const attr = (element, name) => Element.prototype.getAttribute.call(element, name);
/** @type {(element: Element, selector: string) => boolean} */
const matches = (element, selector) => Element.prototype.matches.call(element, selector);
/** @type {(element: Element, selector: string) => Element[]} */
const selectAll = (element, selector) => [...Element.prototype.querySelectorAll.call(element, selector)];
/** @type {(element: Element) => DOMRect} */
const rectOf = (element) => Element.prototype.getBoundingClientRect.call(element);
/** @type {(element: Element) => boolean} */
const isRendered = (element) => Element.prototype.checkVisibility.call(element, { visibilityProperty: true });
/** @type {(node: Node) => Document | ShadowRoot} */
const rootOf = (node) => /** @type {Document | ShadowRoot} */ (Node.prototype.getRootNode.call(node));

/** Closed shadow roots, which only the debugger can find. @type {WeakMap<Element, ShadowRoot>} */
const closedRoots = new WeakMap();

/** @param {Element} element */
function shadowOf(element) {
  return openRootOf(element) ?? closedRoots.get(element) ?? null;
}

/**
 * The nodes rendered inside an element.
 * @param {Element} element
 * @returns {Node[]}
 */
function childrenOf(element) {
  if (element instanceof HTMLSlotElement) {
    const assigned = element.assignedNodes();
    if (assigned.length > 0) return assigned;
  }
  const children = [];
  for (let child = firstChildOf(shadowOf(element) ?? element); child; child = nextSiblingOf(child)) {
    children.push(child);
  }
  if (element instanceof HTMLDetailsElement && !element.open) {
    return children.filter((child) => child instanceof Element && tagOf(child) === 'summary').slice(0, 1);
  }
  return children;
}

/**
 * The element a node is rendered inside.
 * @param {Node} node
 * @returns {Element | null}
 */
function parentOf(node) {
  const parent = parentNodeOf(node);
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return null;
  const slots = shadowOf(parent)?.querySelectorAll('slot') ?? [];
  return [...slots].find((slot) => slot.assignedNodes().includes(node)) ?? parent;
}

/**
 * The element and those around it, innermost first.
 * @param {Element} element
 */
function lineage(element) {
  const chain = [];
  for (let /** @type {Element | null} */ at = element; at; at = parentOf(at)) chain.push(at);
  return chain;
}

/**
 * The elements an attribute such as aria-labelledby names.
 * @param {Element} element
 * @param {string} name
 * @returns {Element[]}
 */
function referencedBy(element, name) {
  const ids = attr(element, name)?.trim().split(/\s+/) ?? [];
  return ids.flatMap((id) => rootOf(element).getElementById(id) ?? []);
}

/**
 * Follows a lookup such as activeElement down through shadow roots.
 * @param {(root: Document | ShadowRoot) => Element | null} lookup
 */
function deepest(lookup) {
  let found = lookup(document);
  while (found) {
    const root = shadowOf(found);
    const inner = root && lookup(root);
    if (!inner || inner === found || rootOf(inner) !== root) break;
    found = inner;
  }
  return found;
}

/** @type {(x: number, y: number) => Element | null} */
const elementAt = (x, y) => deepest((root) => root.elementFromPoint(x, y));
const focusedElement = () => deepest((root) => root.activeElement);

/** @param {string} text */
function squeeze(text) {
  // Icon fonts live in the private-use area, where a character says nothing.
  return text.replace(/[\s\uE000-\uF8FF\u200B\uFEFF]+/g, ' ').trim();
}

/** @type {WeakMap<Element, number>} */
const idsByElement = new WeakMap();
/** @type {WeakRef<Element>[]} */
const elementsById = [];

/**
 * The element's number in this document, from 1.
 * @param {Element} element
 */
function idOf(element) {
  let id = idsByElement.get(element);
  if (id === undefined) {
    id = elementsById.push(new WeakRef(element));
    idsByElement.set(element, id);
  }
  return id;
}

/**
 * The element with this number, or null once it has left the document.
 * @param {number} id
 */
function elementOf(id) {
  const element = elementsById[id - 1]?.deref();
  return element && Node.prototype.getRootNode.call(element, { composed: true }) === document ? element : null;
}
