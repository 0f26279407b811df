// What an input would activate, for the forbidden verbs, and a last check that it went where it was aimed.

/** @typedef {{text: string, link?: boolean}} Label */

/** @type {(field: Element) => boolean} */
const takesText = (field) => !['', 'checkbox', 'radio'].includes(inputKind(field, controlRole(field)));

/**
 * The names and visible words of all that a click on the element activates.
 * @param {Element} element
 * @returns {Label[]}
 */
function activationLabels(element) {
  const role = controlRole(element);
  if (takesText(element)) return [];
  /** @type {Label[]} */
  const labels = [];
  let found = false;
  for (const at of lineage(element)) {
    const target = at instanceof HTMLLabelElement && at.control ? at.control : at;
    const targetRole = controlRole(target);
    const link = targetRole === 'link';
    if (targetRole && !takesText(target) && (!found || ['link', 'button'].includes(targetRole))) {
      labels.push({ text: accessibleName(target, targetRole), link }, { text: shownText(at), link });
      if (!labels.some(({ text }) => text)) labels.push({ text: nearbyName(target, targetRole), link });
      found = true;
    } else if (!found && !role && (at === element || behaviourRole(at))) {
      labels.push(...looseLabels(at, element));
    }
  }
  return labels.filter(({ text }) => text);
}

/** @type {(element: Element, hit: Element) => Label[]} */
const labelsAt = (element, hit) => [...activationLabels(element), ...activationLabels(hit)];

/**
 * An element with no role answers for its own words, but not for those of the controls in it.
 * @param {Element} at
 * @param {Element} element where the click lands
 * @returns {Label[]}
 */
function looseLabels(at, element) {
  const link = lineage(at).some((around) => controlRole(around) === 'link');
  const labels = [{ text: attr(at, 'aria-label') ?? '', link }, { text: attr(at, 'title') ?? '', link }];
  if (link || isContainer(at)) return labels;
  const text = shownText(at);
  if (text.length <= MAX_LABEL_LENGTH) labels.push({ text: text || iconName(at), link });
  if (at === element || text.length <= MAX_LISTENER_TEXT) {
    labels.push({ text: looseName(at).slice(0, MAX_LABEL_LENGTH), link });
  }
  return labels;
}

/**
 * What a drop on the element lands in.
 * @param {Element} element
 * @returns {Label[]}
 */
function dropLabels(element) {
  const zones = lineage(element).filter((at) => at === element || behaviourRole(at) === 'dropzone');
  const zoneLabels = zones.map((zone) => ({ text: describeAny(zone).n.slice(0, MAX_LABEL_LENGTH) }));
  return [...activationLabels(element), ...zoneLabels];
}

/**
 * All that a key would activate while the element has focus.
 * @param {Element} element
 * @param {string} key
 * @param {boolean} chord whether Control, Alt or Meta is held
 * @returns {Element[]}
 */
function keyTargets(element, key, chord) {
  const hasThisKey = (/** @type {Element} */ keyed) => attr(keyed, 'accesskey')?.toLowerCase() === key.toLowerCase();
  const targets = chord ? [...document.querySelectorAll('[accesskey]')].filter(hasThisKey) : [];
  if (key === 'Enter' || key === ' ') {
    if (!['html', 'body'].includes(tagOf(element))) targets.push(element);
    const isTypedAsText = key === ' ' && matches(element, ':read-write');
    if (!isTypedAsText) targets.push(...referencedBy(element, 'aria-activedescendant'));
    const submitsImplicitly = element instanceof HTMLSelectElement ||
      element instanceof HTMLInputElement && INPUT_ROLES[element.type] !== 'button';
    if (key === 'Enter' && (submitsImplicitly || chord)) targets.push(...defaultButtonOf(element));
  }
  if (key.startsWith('Arrow') && controlRole(element) === 'radio') {
    const group = radiosBeside(element);
    const step = key === 'ArrowUp' || key === 'ArrowLeft' ? -1 : 1;
    targets.push(group[(group.indexOf(element) + step + group.length) % group.length] ?? element);
  }
  return targets;
}

/** @type {(element: Element, key: string, chord: boolean) => Label[]} */
const keyLabels = (element, key, chord) => keyTargets(element, key, chord).flatMap(activationLabels);

/**
 * The button that Enter in a field presses: its form's first submit button.
 * @param {Element} field
 */
function defaultButtonOf(field) {
  const form = formOf(field);
  const buttons = [...rootOf(field).querySelectorAll('button, input[type=submit], input[type=image]')];
  return buttons.filter((button) => isSubmitButton(button) && formOf(button) === form).slice(0, 1);
}

/**
 * The radios of the group this one is in, itself included.
 * @param {Element} radio
 * @returns {Element[]}
 */
function radiosBeside(radio) {
  if (radio instanceof HTMLInputElement && radio.name) {
    return [...rootOf(radio).querySelectorAll('input')]
      .filter((other) => other.type === 'radio' && other.name === radio.name && other.form === radio.form);
  }
  const group = lineage(radio).find((around) => matches(around, 'fieldset, [role=radiogroup], [role=menu]'));
  return group ? selectAll(group, '[role=radio], [role=menuitemradio], input[type=radio]') : [radio];
}

/**
 * @typedef {object} WatchRequest
 * @property {{aim: AimRequest, labels: Label[] | null}} [click] the labels are those that were permitted
 * @property {string} [key]
 * @property {boolean} [chord]
 * @property {boolean} [presses] the element is activated in some other way
 * @property {boolean} [hover]
 * @typedef {{stop: AbortController, missed: string, slipped: boolean, invalid: () => string[]}} Watch
 */

/** @type {Watch | null} */
let armed = null;

/**
 * Comes just before an input, and says what that presses. A click or a key is watched until disarm.
 * @param {Element | null} element null when the input is for the page
 * @param {WatchRequest} request
 */
function arm(element, request) {
  const { click, key, chord, presses } = request;
  disarm();
  beginJournal(element, request);
  if (click || key) {
    const stop = new AbortController();
    armed = { stop, missed: '', slipped: false, invalid: watchValidation({ capture: true, signal: stop.signal }) };
  }
  if (element && click && armed) keepPressOn(element, click.aim, click.labels ?? [], armed);
  let press = {};
  if (element && key) press = pressOfKey(element, key, Boolean(chord));
  if (element && (click || presses)) press = pressOf(pressedPart(element, click?.aim.offset));
  return { changes: changeCount, press };
}

/**
 * What a press at an offset lands on, which may be a control inside the element.
 * @param {Element} element
 * @param {Point} [offset]
 */
function pressedPart(element, offset) {
  if (!offset) return element;
  const { left, top } = rectOf(surfacesOf(element)[0] ?? element);
  return elementAt(left + offset.x, top + offset.y) ?? element;
}

/**
 * Swallows a press that lands on anything but the element as it was judged.
 * @param {Element} element
 * @param {AimRequest} aim
 * @param {Label[]} judged
 * @param {Watch} watch
 */
function keepPressOn(element, aim, judged, watch) {
  const wasJudged = (/** @type {Label} */ { text }) => judged.some((label) => label.text === text);
  let [presses, swallowing] = [0, false];
  const onMouse = (/** @type {Event} */ event) => {
    if (!event.isTrusted || !(event instanceof MouseEvent)) return;
    const hit = targetOf(event);
    if (event.type === 'pointerdown') {
      swallowing = !(reaches(hit, element, aim) && labelsAt(element, hit).every(wasJudged));
      if (swallowing && presses === 0) watch.missed = describeCover(hit, element);
      presses++;
    }
    // A press and a release on two elements make a click on the box around both.
    if (event.type === 'click' && event.detail === 1 && !swallowing && hit !== element) {
      watch.slipped ||= lineage(element).includes(hit) && !reaches(hit, element, aim);
    }
    if (!swallowing) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  for (const type of MOUSE_EVENTS) addEventListener(type, onMouse, { capture: true, signal: watch.stop.signal });
}

const MOUSE_EVENTS = [
  'pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click', 'auxclick', 'dblclick', 'contextmenu',
];

/**
 * The element that a mouse event goes to. The event hides one in a closed shadow root, which is looked up.
 * @param {MouseEvent} event
 */
function targetOf(event) {
  const target = /** @type {Element} */ (event.composedPath().find((at) => at instanceof Element));
  return closedRoots.has(target) ? elementAt(event.clientX, event.clientY) ?? target : target;
}

/**
 * Returns the way to ask which fields kept a form from being sent.
 * A script that only checks a field sends the same event.
 * @param {AddEventListenerOptions} options
 */
function watchValidation(options) {
  /** @type {Map<EventTarget | null, string>} */
  const invalid = new Map();
  let attempted = false;
  addEventListener('invalid', ({ target }) => {
    if (target instanceof Element) invalid.set(target, `'${describeAny(target).n}': ${problemOf(target)}`);
  }, options);
  addEventListener('click', (event) => {
    attempted ||= event.composedPath().some((at) => at instanceof Element && isSubmitButton(at));
  }, options);
  addEventListener('keydown', ({ key }) => { attempted ||= key === 'Enter'; }, options);
  // requestSubmit and reportValidity move the focus to the first invalid field.
  addEventListener('focusin', ({ target }) => { attempted ||= invalid.has(target); }, options);
  return () => (attempted ? [...invalid.values()] : []);
}

function disarm() {
  const state = armed;
  armed = null;
  state?.stop.abort();
  return { missed: state?.missed ?? '', slipped: state?.slipped, invalid: state?.invalid().slice(0, 10) ?? [] };
}
