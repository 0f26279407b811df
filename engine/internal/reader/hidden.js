// The ways a page hides things, and which of them a pointer or the keyboard undoes.

/** After a backslash the colon is part of a name, as in the class "hover\:flex". */
const REVEALING_STATE = /(?<!\\):(?:hover|focus-within|focus-visible|focus)\b/g;

/**
 * Text kept for screen readers in a box too small to see.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function isScreenReaderOnly(element, style) {
  const position = style.position;
  if (position !== 'absolute' && position !== 'fixed') return false;
  if (/^rect\([01]px,? [01]px,? [01]px,? [01]px\)$/.test(style.getPropertyValue('clip'))) return true;
  if (/^inset\((50|100)%\)$/.test(style.clipPath)) return true;
  const { width, height } = rectOf(element);
  return width <= 1 && height <= 1 && style.overflowX !== 'visible';
}

/**
 * Moved to where no scrolling reaches.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function isOffPage(element, style) {
  const position = style.position;
  if (position === 'static' || position === 'sticky') return false;
  if (position === 'relative' && style.left === '0px' && style.top === '0px') return false;
  const rect = rectOf(element);
  if (rect.width === 0 && rect.height === 0) {
    return rect.left < -innerWidth * 2 || rect.top + scrollY < -innerHeight * 2;
  }
  if (position === 'fixed') {
    return rect.right <= 0 || rect.bottom <= 0 || rect.left >= innerWidth || rect.top >= innerHeight;
  }
  if (rect.right > 0 && rect.bottom > 0) return false;
  let { right, bottom } = rect;
  for (const around of lineage(element).slice(1)) {
    right += Math.abs(Number(around.scrollLeft) || 0);
    bottom += Number(around.scrollTop) || 0;
  }
  return right <= 0 || bottom <= 0;
}

/**
 * A box with no room that clips what it holds, like a closed accordion.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function isCollapsed(element, style) {
  if (style.overflowY === 'visible' || style.display === 'inline' || style.display === 'contents') return false;
  if (tagOf(element) === 'html' || tagOf(element) === 'body') return false;
  const { width, height } = rectOf(element);
  return width === 0 || height === 0;
}

/** @type {(element: Element) => boolean} */
const isFoldedAway = (element) => lineage(element).some((around) => isCollapsed(around, getComputedStyle(around)));

/** @type {WeakMap<CSSStyleSheet, {count: number, selectors: string[]}>} */
const revealingSelectorsBySheet = new WeakMap();

/**
 * @param {CSSRuleList} rules
 * @param {string} outer the selector these rules are nested in
 * @returns {string[]}
 */
function revealingSelectors(rules, outer) {
  const found = [];
  for (const rule of rules) {
    if (rule instanceof CSSStyleRule) {
      const selector = outer ? rule.selectorText.replaceAll('&', `:is(${outer})`) : rule.selectorText;
      if (/:(?:hover|focus)/.test(selector) && reveals(rule.style)) found.push(...withoutState(selector));
      if (rule.cssRules.length > 0) found.push(...revealingSelectors(rule.cssRules, selector));
    } else if (rule instanceof CSSNestedDeclarations) {
      if (reveals(rule.style)) found.push(...withoutState(outer));
    } else if (rule instanceof CSSImportRule) {
      if (rule.styleSheet) found.push(...sheetRevealingSelectors(rule.styleSheet));
    } else if (rule instanceof CSSGroupingRule) {
      const applies = !(rule instanceof CSSMediaRule) || matchMedia(rule.conditionText).matches;
      if (applies) found.push(...revealingSelectors(rule.cssRules, outer));
    }
  }
  return found;
}

/** @param {CSSStyleDeclaration} style */
function reveals(style) {
  return style.display !== '' && style.display !== 'none' || style.visibility === 'visible' ||
    Number(style.opacity) > 0 || parseFloat(style.maxHeight) > 0;
}

/**
 * The selectors of a list that need hover or focus, as they would read if they did not.
 * @param {string} list
 */
function withoutState(list) {
  return list.split(/,(?![^(]*\))/)
    .filter((selector) => /(?<!\\):(?:hover|focus)/.test(selector) && !selector.includes('::'))
    .map((selector) => selector.replace(REVEALING_STATE, ':is(*)'));
}

/**
 * @param {CSSStyleSheet} sheet
 * @returns {string[]}
 */
function sheetRevealingSelectors(sheet) {
  let rules;
  try {
    rules = sheet.cssRules;
  } catch {
    return []; // a sheet from another origin cannot be read
  }
  let known = revealingSelectorsBySheet.get(sheet);
  if (known?.count !== rules.length) {
    known = { count: rules.length, selectors: revealingSelectors(rules, '') };
    revealingSelectorsBySheet.set(sheet, known);
  }
  return known.selectors;
}

/** Returns a test, good for one reading, of whether hover or focus would show a hidden element. */
function hoverRevealTest() {
  /** @type {Map<Document | ShadowRoot, string>} */
  const selectorsByRoot = new Map();
  return (/** @type {Element} */ element) => {
    const root = rootOf(element);
    let selector = selectorsByRoot.get(root);
    if (selector === undefined) {
      // :is() forgives a selector that lost its meaning in the rewrite.
      selector = `:is(${[...root.styleSheets, ...root.adoptedStyleSheets].flatMap(sheetRevealingSelectors).join(',')})`;
      selectorsByRoot.set(root, selector);
    }
    try {
      return matches(element, selector);
    } catch {
      return false;
    }
  };
}

/**
 * What shows in place of a control that has no box: the label of a restyled input or select, or an area's image.
 * @param {Element} element
 * @returns {Element | null}
 */
function standInFor(element) {
  if (element instanceof HTMLAreaElement) return imageOf(element);
  const isOftenRestyled = element instanceof HTMLSelectElement ||
    element instanceof HTMLInputElement && ['checkbox', 'radio', 'file'].includes(element.type);
  if (!isOftenRestyled) return null;
  return labelsOf(element).find((label) => isRendered(label) && rectOf(label).width > 1) ?? null;
}

/** @param {HTMLAreaElement} area */
function imageOf(area) {
  const name = area.closest('map')?.name;
  const images = [...rootOf(area).querySelectorAll('img')];
  return images.find((image) => area.href && image.useMap === `#${name}` && isRendered(image)) ?? null;
}
