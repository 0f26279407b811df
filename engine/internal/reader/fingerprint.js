// Tells whether a reading still holds, at a small part of its cost.

/** Sums up what can change a reading without changing the markup. It is '' while the page is animating. */
function fingerprint() {
  countMutations(changeObserver.takeRecords());
  const root = documentElementOf(document);
  /** @type {unknown[]} */
  const facts = [
    mutationCount, location.href, innerWidth, innerHeight, scrollX, scrollY, root?.scrollWidth, root?.scrollHeight,
    document.readyState,
  ];
  for (const watched of watchedRootList.flatMap((reference) => reference.deref() ?? [])) {
    if (watched.getAnimations().length > 0) return '';
    facts.push([...watched.styleSheets, ...watched.adoptedStyleSheets].map(ruleCount));
    const inState = watched.querySelectorAll(':hover, :focus, :popover-open, :invalid, :indeterminate, :checked');
    facts.push([...inState].map((element) => tagOf(element) + rectOf(element).top));
    for (const field of watched.querySelectorAll('input, textarea, select')) {
      const hasPassword = holdsPassword(field) && heldBy(field) !== '';
      facts.push(fieldValue(field, ''), isChecked(field), hasPassword, problemOf(field));
    }
  }
  return JSON.stringify(facts);
}

/** @param {CSSStyleSheet} sheet */
function ruleCount(sheet) {
  try {
    return sheet.disabled ? -1 : sheet.cssRules.length;
  } catch {
    return 0; // a sheet from another origin can be neither read nor edited
  }
}
