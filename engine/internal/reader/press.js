// What an input presses. The gate puts the requests that follow down to it.

const MAX_PRESS_NAME_LENGTH = 200;

/** @typedef {{role?: string, name?: string, address?: string}} Press */

/**
 * What a click on the element presses. A click into a field presses nothing.
 * @param {Element} element
 * @returns {Press}
 */
function pressOf(element) {
  const chain = lineage(element).map((at) => (at instanceof HTMLLabelElement && at.control) || at);
  const target = chain.find((at) => controlRole(at) || behaviourRole(at)) ?? element;
  if (takesText(target) || ['html', 'body'].includes(tagOf(target))) return {};
  const control = describeAny(target);
  // A name that was made up from a position says nothing of what the control does, and nor does a card's content.
  const words = [control.mu ? '' : control.n, control.t ?? '', attr(target, 'title') ?? ''].map(squeeze)
    .filter((text, i, all) => text && text.length <= MAX_PRESS_NAME_LENGTH &&
      !all.slice(0, i).some((earlier) => earlier.includes(text)));
  return { role: control.r, name: words.join(' / '), address: chain.map(addressOf).find(Boolean) };
}

/**
 * What a key presses while the element has the focus.
 * @param {Element} element
 * @param {string} key
 * @param {boolean} chord
 * @returns {Press}
 */
function pressOfKey(element, key, chord) {
  const pressed = keyTargets(element, key, chord).map(pressOf).findLast(({ role }) => role);
  const form = key === 'Enter' && element instanceof HTMLInputElement ? element.form : null;
  return pressed ?? (form ? { role: 'form', address: formAddress(form, null) } : {});
}

/**
 * Where a link or a submit button leads, or ''.
 * @param {Element} element
 */
function addressOf(element) {
  if (element instanceof HTMLAnchorElement || element instanceof HTMLAreaElement) return element.href;
  if (element instanceof SVGAElement) return URL.parse(element.href.baseVal, document.baseURI)?.href ?? '';
  const form = isSubmitButton(element) ? formOf(element) : null;
  return form ? formAddress(form, element) : '';
}

/**
 * @param {Element} form
 * @param {Element | null} button
 */
function formAddress(form, button) {
  const setting = (/** @type {string} */ name) => (button && attr(button, `form${name}`)) ?? attr(form, name) ?? '';
  const address = URL.parse(setting('action') || location.href, document.baseURI);
  if (!address) return '';
  if (setting('method').toLowerCase() !== 'post') address.search = ''; // the fields take its place
  return address.href;
}
