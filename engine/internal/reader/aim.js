// Finds the point where a real pointer would reach a control, or says why there is none.

/**
 * @typedef {{x: number, y: number}} Point
 * @typedef {object} AimRequest
 * @property {number} attempt how many tries came before; each tries another way to show the control
 * @property {Point} [offset] from the control's top left corner
 * @property {boolean} [anyState] a disabled control will do, as for hovering
 * @property {boolean} [typing] the control will be focused, not clicked
 * @property {boolean} [dropping] a drag ends there, and the offset may lie outside the control
 * @typedef {object} Aim
 * @property {Point} [point] where to put the pointer: on the control, or on what may reveal it
 * @property {string} [problem] stale, disabled, hidden, covered, outside or moving
 * @property {string} [cover] what is in the way
 * @property {boolean} [hovered]
 * @property {Label[]} [labels]
 */

const SAMPLE_POINTS = [
  [0.5, 0.5], [0.15, 0.5], [0.85, 0.5], [0.5, 0.15], [0.5, 0.85], [0.04, 0.1], [0.96, 0.1], [0.04, 0.9], [0.96, 0.9],
];

/**
 * @param {Element} element
 * @param {AimRequest} request
 * @returns {Aim}
 */
function aimAt(element, request) {
  if (request.dropping && request.offset) return aimDrop(element, request.offset);
  const labels = activationLabels(element);
  if (!request.anyState && isDisabled(element)) return { problem: 'disabled', labels };
  let aim = request.attempt % 2 === 0 ? findPoint(element, request) : undefined;
  // Centred clears most sticky bars; the edges clear one that covers the middle.
  for (const block of /** @type {const} */ (['center', 'end', 'start'])) {
    if (aim && !aim.problem) break;
    const surface = surfacesOf(element)[0];
    if (surface) Element.prototype.scrollIntoView.call(surface, { block, inline: 'nearest', behavior: 'instant' });
    noteScrolling();
    aim = findPoint(element, request);
    if (aim.problem !== 'covered') break;
  }
  if (!aim || aim.problem === 'hidden') {
    return { problem: 'hidden', point: revealPoint(element, request.attempt), labels };
  }
  if (aim.problem === 'covered' && aim.point && request.attempt > 0) closeSuggestionsAt(aim.point, element);
  if (aim.problem || !aim.point) return { ...aim, labels };
  const hit = elementAt(aim.point.x, aim.point.y) ?? element;
  const moving = lineage(element).some((around) => Element.prototype.getAnimations.call(around).some(isPassing));
  return {
    point: aim.point,
    problem: moving ? 'moving' : undefined,
    hovered: matches(hit, ':hover'),
    labels: hit === element ? labels : labelsAt(element, hit),
  };
}

/**
 * Leaves the field whose suggestions lie over a control, as a person who turns to that control does.
 * @param {Point} point
 * @param {Element} element
 */
function closeSuggestionsAt({ x, y }, element) {
  const [field, hit] = [focusedElement(), elementAt(x, y)];
  if (!(field instanceof HTMLInputElement) || field === element || !hit) return;
  const covers = (/** @type {Element} */ list) => lineage(hit).includes(list) && !lineage(element).includes(list);
  if (listsOf(field).slice(1).some(covers)) field.blur();
}

/**
 * The box that a page draws for a slider or a list whose own input cannot be seen, or null.
 * @param {Element} element
 */
function drawnBoxOf(element) {
  if (!matches(element, 'input[type=range], input[role=combobox]')) return null;
  const isHidden = isScreenReaderOnly(element, getComputedStyle(element)) || rectOf(element).width <= 1;
  return (isHidden && isRendered(element) && lineage(element).slice(1, 3).find(hasRoom)) || null;
}

/** @type {(box: Element) => boolean} */
const hasRoom = (box) => isRendered(box) && rectOf(box).width > 1 && rectOf(box).height > 1;

/**
 * Finds the end of a drag from a control's corner. It is judged by what is there, which in another frame is not known.
 * @param {Element} element
 * @param {Point} offset
 * @returns {Aim}
 */
function aimDrop(element, offset) {
  const surface = surfacesOf(element)[0] ?? element;
  if (samplePoints(surface).next().done) {
    Element.prototype.scrollIntoView.call(surface, { block: 'center', inline: 'nearest', behavior: 'instant' });
  }
  const { left, top } = rectOf(surface);
  const point = { x: left + offset.x, y: top + offset.y };
  const layers = [elementAt(point.x, point.y) ?? [], document.elementsFromPoint(point.x, point.y)].flat();
  if (layers.some((layer) => matches(layer, 'iframe, frame'))) return { problem: 'covered' };
  return { point, labels: layers.filter((layer) => controlRole(layer) || behaviourRole(layer)).flatMap(dropLabels) };
}

/**
 * The boxes a click on which is a click on the control.
 * @param {Element} element
 * @returns {Element[]}
 */
function surfacesOf(element) {
  const drawn = drawnBoxOf(element);
  if (drawn) return [drawn];
  const label = standInFor(element);
  const own = hasRoom(element) ? [element] : selectAll(element, '*').slice(0, 20).filter(hasRoom).slice(0, 1);
  if (label && (own.length === 0 || rectOf(element).right <= 0)) return [label];
  return label ? [...own, label] : own;
}

/**
 * @param {Element} element
 * @param {AimRequest} request
 * @returns {Aim}
 */
function findPoint(element, request) {
  /** @type {Aim} */
  let miss = { problem: 'hidden' };
  for (const surface of surfacesOf(element)) {
    const box = rectOf(surface);
    const { offset } = request;
    if (offset && (offset.x < 0 || offset.y < 0 || offset.x > box.width || offset.y > box.height)) {
      return { problem: 'outside', cover: `${Math.round(box.width)} by ${Math.round(box.height)}` };
    }
    const within = offset ?? (element instanceof HTMLAreaElement ? centreOfArea(element) : undefined);
    for (const point of within ? [{ x: box.left + within.x, y: box.top + within.y }] : samplePoints(surface)) {
      const hit = elementAt(point.x, point.y);
      if (!hit) continue;
      if (reaches(hit, element, request)) return { point };
      // An ancestor under the pointer means the control is clipped or takes no pointer yet.
      const covered = !lineage(surface).includes(hit) || document.querySelector(':modal') !== null;
      if (covered && miss.problem === 'hidden') {
        miss = { problem: 'covered', cover: describeCover(hit, element), point };
      }
    }
  }
  return miss;
}

/**
 * @param {HTMLAreaElement} area
 * @returns {Point | undefined}
 */
function centreOfArea(area) {
  const numbers = area.coords.split(/[\s,]+/).map(Number).slice(0, area.shape.startsWith('circ') ? 2 : undefined);
  const mean = (/** @type {number} */ axis) => (
    numbers.filter((_, i) => i % 2 === axis).reduce((sum, n) => sum + n, 0) / (numbers.length / 2));
  return numbers.length >= 2 ? { x: mean(0), y: mean(1) } : undefined;
}

/** @param {Element} surface */
function* samplePoints(surface) {
  for (const rect of [...Element.prototype.getClientRects.call(surface)].slice(0, 4)) {
    const [left, top] = [Math.max(rect.left, 0), Math.max(rect.top, 0)];
    const [width, height] = [Math.min(rect.right, innerWidth) - left, Math.min(rect.bottom, innerHeight) - top];
    if (width < 1 || height < 1) continue;
    for (const [across, down] of SAMPLE_POINTS) yield { x: left + width * across, y: top + height * down };
  }
}

/**
 * Whether a press on `hit` goes to the control and to no other.
 * @param {Element} hit
 * @param {Element} element
 * @param {Partial<AimRequest>} request
 */
function reaches(hit, element, request) {
  /** @type {(Element | null)[]} */
  const own = [element, drawnBoxOf(element), ...labelsOf(element)];
  const chain = lineage(hit);
  const at = chain.findIndex((around) => own.includes(around));
  if (at < 0) {
    // Text drawn over a field, such as a floating label, does not keep the keyboard from it.
    const maxHeight = rectOf(element).height * 3 + 20;
    const wrapper = lineage(element).slice(1, 3).findLast((around) => rectOf(around).height < maxHeight);
    if (!wrapper || !chain.includes(wrapper) || getComputedStyle(hit).position === 'fixed') return false;
    // Nor does the value drawn over a list keep a click from it.
    const isValue = hit !== wrapper && !chain.slice(0, chain.indexOf(wrapper)).some(controlRole);
    return Boolean(request.typing) || matches(element, 'input[role=combobox]') && isValue;
  }
  const between = chain.slice(0, at);
  if (between.some((inner) => ['iframe', 'frame'].includes(tagOf(inner)))) return false;
  if (request.offset || request.typing || request.anyState) return true;
  const isOwnControl = (/** @type {Element} */ inner) => (
    controlRole(inner) !== '' || !controlRole(element) && listenerRoles.get(inner) === 'clickable');
  // A wrapper that holds one control with the same words, such as a tab around its link, is that control.
  return !between.some((inner) => isOwnControl(inner) && shownText(inner) !== shownText(element));
}

/**
 * Names the layer that `hit` belongs to, by its words where it has any.
 * @param {Element} hit
 * @param {Element} element
 */
function describeCover(hit, element) {
  const shared = lineage(element);
  const layers = lineage(hit).filter((around) => !shared.includes(around));
  const modal = [...document.querySelectorAll(':modal, [aria-modal=true]')]
    .find((dialog) => isRendered(dialog) && !shared.includes(dialog));
  const named = [...layers, ...modal ? [modal] : []].find((layer) => looseName(layer)) ?? hit;
  const kind = controlRole(named) || explicitRole(named) || tagOf(named);
  const text = shownText(named) || looseName(named);
  return text ? `${kind} '${text}'` : `a ${kind} with no text`;
}

/**
 * Tries one way to show a hidden control: hover what holds it, hover what precedes it, or focus it.
 * @param {Element} element
 * @param {number} attempt
 * @returns {Point | undefined}
 */
function revealPoint(element, attempt) {
  const chain = lineage(element);
  const onPage = (/** @type {Element} */ box) => isRendered(box) && rectOf(box).height > 1 && rectOf(box).right > 0 &&
    !isFoldedAway(box) && !lineage(box).some((around) => isOffPage(around, getComputedStyle(around)));
  const at = chain.findIndex((around, i) => i > 0 && onPage(around));
  if (at < 0) return undefined;
  const trigger = previousElementOf(chain[at - 1]);
  if (attempt % 6 >= 4) {
    const nearby = [element, trigger, ...selectAll(chain[at], 'a[href], button, input, [tabindex]')];
    const focusable = nearby.find((near) => near && isRendered(near));
    if (focusable instanceof HTMLElement) HTMLElement.prototype.focus.call(focusable, { preventScroll: true });
  }
  const holder = attempt % 6 >= 2 && trigger && onPage(trigger) ? trigger : chain[at];
  const pointOn = () => [...samplePoints(holder)]
    .find(({ x, y }) => lineage(elementAt(x, y) ?? element).includes(holder));
  if (!pointOn()) Element.prototype.scrollIntoView.call(holder, { block: 'center', behavior: 'instant' });
  return pointOn();
}

/**
 * Moves a point from a frame's window into this one.
 * @param {Element} frame
 * @param {Point} point
 */
function outOfFrame(frame, point) {
  const [box, style] = [rectOf(frame), getComputedStyle(frame)];
  const scale = frame instanceof HTMLElement && frame.offsetWidth ? box.width / frame.offsetWidth : 1;
  return {
    x: box.left + (frame.clientLeft + parseFloat(style.paddingLeft) + point.x) * scale,
    y: box.top + (frame.clientTop + parseFloat(style.paddingTop) + point.y) * scale,
  };
}

/**
 * Aims at a point of a frame's window from this one.
 * @param {Element} frame
 * @param {Point} point
 * @returns {Aim}
 */
function throughFrame(frame, point) {
  const moved = outOfFrame(frame, point);
  const hit = elementAt(moved.x, moved.y);
  if (hit === frame) return { point: moved };
  return hit ? { problem: 'covered', cover: describeCover(hit, frame) } : { problem: 'hidden' };
}
