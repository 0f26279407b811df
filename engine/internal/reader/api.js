// All that the engine can ask of a document. Elements are named by id; an id that is gone gives null.

/**
 * @template {unknown[]} Args
 * @template Result
 * @param {(element: Element, ...args: Args) => Result} work
 * @returns {(id: number, ...args: Args) => Result | null}
 */
function onElement(work) {
  return (id, ...args) => {
    const element = elementOf(id);
    return element ? work(element, ...args) : null;
  };
}

/** @param {Element | null} element */
function describeFocus(element) {
  if (!element) return null;
  const isPage = ['html', 'body'].includes(tagOf(element)) && !isEditor(element);
  return { id: idOf(element), frame: ['iframe', 'frame'].includes(tagOf(element)), none: isPage };
}

function api() {
  watchRoot(document);
  return {
    /** The engine needs these as objects, to show them to the debugger. */
    node: (/** @type {number} */ id) => (id === 0 ? document : elementOf(id)),
    /** @type {(roles: string[], ...nodes: Node[]) => void} */
    learn: (roles, ...nodes) => nodes.forEach((node, i) => {
      if (node instanceof ShadowRoot) closedRoots.set(node.host, node);
      else if (node instanceof Element) listenerRoles.set(node, roles[i]);
    }),

    read: () => ({ ...readFrom(documentElementOf(document)), fingerprint: fingerprint() }),
    fingerprint,
    readWithin: onElement(readWithin),
    visibleText,
    origin: () => origin,
    locate: (/** @type {string} */ text) => elementsSaying(text).map((element) => {
      const labelled = element instanceof HTMLLabelElement ? element.control : null;
      return describeAny(labelled ?? lineage(element).find(controlRole) ?? element);
    }),
    describe: onElement(describeAny),
    focus: () => describeFocus(focusedElement()),
    /** @type {(point: Point) => unknown} */
    at: ({ x, y }) => {
      const chain = lineage(elementAt(x, y) ?? document.documentElement);
      const label = chain.find((at) => at instanceof HTMLLabelElement && at.control);
      const numbered = chain.find((at) => idsByElement.has(at) && tagOf(at) !== 'form');
      const control = chain.find(controlRole) ?? (label instanceof HTMLLabelElement ? label.control : numbered);
      return describeFocus(['iframe', 'frame'].includes(tagOf(chain[0])) ? chain[0] : control ?? null);
    },
    intoFrame: onElement((frame, /** @type {Point} */ { x, y }) => {
      const box = rectOf(frame);
      return { x: x - box.left - frame.clientLeft, y: y - box.top - frame.clientTop };
    }),

    aim: onElement(aimAt),
    throughFrame: onElement(throughFrame),
    labels: onElement(activationLabels),
    dropLabels: onElement(dropLabels),
    keyLabels: onElement(keyLabels),
    pressOf: onElement(pressOf),
    pressOfKey: onElement(pressOfKey),
    /** @type {(id: number, request: WatchRequest) => unknown} */
    arm: (id, request) => (id === 0 ? arm(null, request) : onElement(arm)(id, request)),
    disarm,
    unlistedChange,
    journalShows,
    dragsNatively: onElement((element) => lineage(element).some((at) => at instanceof HTMLElement && at.draggable)),
    dropFocus: onElement((element) => {
      if (element instanceof HTMLElement) element.blur();
      return true;
    }),
    takeFocus: onElement((element) => {
      if (element instanceof HTMLElement || element instanceof SVGElement) element.focus();
      return hasFocus(element);
    }),
    /** @type {(id: number, direction: string) => unknown} */
    scroll: (id, direction) => scrollArea(id ? elementOf(id) : null, direction),

    planFill: onElement(planFill),
    findOption: onElement(findOption),
    findSuggestion: onElement(findSuggestion),
    ignoredChoice: onElement(ignoredChoice),
    listIsOpen: onElement(listIsOpen),
    focusPart: onElement(focusPart),
    heldParts: onElement(heldParts),
    partsUnlike: onElement(partsUnlike),
    heldBeforeFill: onElement((element) => heldBeforeFill.get(element) ?? null),
    assign: onElement(assign),
    selectContent: onElement(selectContent),
    paste: onElement(paste),
    offerPaste: onElement(offerPaste),
    hasFocus: onElement(hasFocus),
    held: onElement(heldBy),
    commitTyping: onElement((element) => {
      commitTyping(element);
      return changeCount;
    }),

    ...personApi(),

    controlBoxes,
    boxesOutOfFrame: onElement(boxesOutOfFrame),
    hiddenHeights,
    rememberScrolls,
    restoreScrolls,

    nextFrame,
    nextChange,
    changes: () => changeCount,
  };
}
