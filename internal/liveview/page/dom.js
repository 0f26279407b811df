// Small helpers for the page. Whatever comes from a site is set as text, never as markup.

/**
 * Returns the element with this id, which must be of this kind.
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} kind
 * @returns {T}
 */
export function find(id, kind) {
  const element = document.getElementById(id);
  if (!(element instanceof kind)) throw new Error(`the page has no #${id}`);
  return element;
}

/** @param {string} id */
export const part = (id) => find(id, HTMLElement);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  element.append(...children);
  return element;
}

/**
 * Sets an element's text, and hides the element while it has none.
 * @param {string} id
 * @param {string | undefined} text
 */
export function setText(id, text) {
  Object.assign(part(id), { textContent: text ?? '', hidden: !text });
}

/**
 * Makes a sentence of a message that is written as a clause. One that starts with a name or an address keeps its case.
 * @param {string} text
 */
export function sentence(text) {
  const capitalised = text.replace(/^[a-z](?=[a-z]*:? )/, (letter) => letter.toUpperCase());
  return /[.?!]$|^$/.test(capitalised) ? capitalised : `${capitalised}.`;
}
