// Tells the engine when the document has stopped changing, and when it changes again.

/** A node that changes this often, each time within the gap of the last, is a clock or an animation. */
const RESTLESS_CHANGES = 6;
const RESTLESS_GAP_MS = 1500;
/** An animation with longer to run than this is decoration, not something arriving. */
const MAX_PASSING_MS = 700;
/** Frames stop in a window that is out of sight. */
const FRAME_FALLBACK_MS = 60;

/** Every mutation, and those of them that are not restless. */
let mutationCount = 0;
let changeCount = 0;
/** @type {Set<() => void>} */
const changeWaiters = new Set();
/** @type {WeakMap<Node, {count: number, since: number, at: number}>} */
const recentChanges = new WeakMap();
/** @type {WeakSet<Node>} */
const watchedRoots = new WeakSet();
/**
 * The same roots in a list, since each has animations and styles of its own.
 * @type {WeakRef<Document | ShadowRoot>[]}
 */
const watchedRootList = [];

const changeObserver = new MutationObserver(countMutations);

/** @param {MutationRecord[]} records */
function countMutations(records) {
  if (records.length === 0) return;
  mutationCount += records.length;
  addToJournal(records);
  const now = performance.now();
  for (const { target } of records.slice(0, 200)) {
    const recent = recentChanges.get(target);
    if (recent?.at === now) continue;
    const count = recent && now - recent.at < RESTLESS_GAP_MS ? recent.count + 1 : 1;
    recentChanges.set(target, { count, since: count > 1 && recent ? recent.since : now, at: now });
    if (count < RESTLESS_CHANGES) changeCount++;
  }
  for (const wake of changeWaiters) wake();
}

/**
 * Whether a node was changing all the time before the input that the journal follows.
 * @param {Node} node
 */
function wasRestless(node) {
  const recent = recentChanges.get(node);
  return recent !== undefined && recent.count >= RESTLESS_CHANGES && recent.since < (journal?.began ?? 0) &&
    node !== journal?.element;
}

/** @param {Document | ShadowRoot} root */
function watchRoot(root) {
  if (watchedRoots.has(root)) return;
  watchedRoots.add(root);
  watchedRootList.push(new WeakRef(root));
  // A style sheet may show something after a delay, which changes no markup.
  root.addEventListener('transitionend', (event) => {
    if (!MOVING_PROPERTY.test(/** @type {TransitionEvent} */ (event).propertyName.replace('-', ''))) return;
    for (const wake of changeWaiters) wake();
  }, { capture: true, passive: true });
  changeObserver.observe(root, { subtree: true, childList: true, attributeOldValue: true, characterData: true });
}

/** Timers never fire in a document whose scripts are switched off. */
const timersRun = () => !matchMedia('(scripting: none)').matches;

/**
 * An animation that is about to end and moves, sizes or fades something.
 * @param {Animation} animation
 */
function isPassing(animation) {
  const { effect } = animation;
  if (animation.playState !== 'running' || !(effect instanceof KeyframeEffect)) return false;
  if (Number(effect.getComputedTiming().endTime) - Number(animation.currentTime) > MAX_PASSING_MS) return false;
  return effect.getKeyframes().some((frame) => Object.keys(frame).some((property) => MOVING_PROPERTY.test(property)));
}

const MOVING_PROPERTY =
  /^(?:transform|translate|scale|opacity|visibility|top|left|right|bottom|margin|(?:max)?(?:height|width)|grid)/i;

/**
 * How things stood at the last frame that was waited for; null once something has been scrolled.
 * @type {{mutations: number, request: number} | null}
 */
let lastFrame = null;

function noteScrolling() {
  lastFrame = null;
}

/** Whether the next frame can bring nothing. Requests for one are numbered across worlds, so a gap is the page's. */
function frameIsIdle() {
  const request = requestAnimationFrame(() => {});
  cancelAnimationFrame(request);
  if (lastFrame?.mutations !== mutationCount || lastFrame.request !== request - 1) return false;
  lastFrame.request = request;
  return true;
}

/**
 * Waits for a frame and the timers due with it, and says whether the document was still meanwhile.
 * @param {boolean} ifNeeded the input cannot have scrolled anything, so an idle frame need not be waited for
 */
async function nextFrame(ifNeeded) {
  const before = changeCount;
  const timers = () => new Promise((done) => setTimeout(done));
  if (timersRun() && !(ifNeeded && await timers().then(frameIsIdle))) {
    await new Promise((done) => {
      lastFrame = { mutations: mutationCount, request: requestAnimationFrame(done) };
      setTimeout(done, FRAME_FALLBACK_MS);
    });
    await timers();
  }
  const isAnimating = () => watchedRootList.some((root) => root.deref()?.getAnimations().some(isPassing));
  return { changes: changeCount, still: changeCount === before && !isAnimating() };
}

/**
 * Waits until the count of changes passes `seen` or anything changes, at most `ms`.
 * @param {number} seen
 * @param {number} ms
 * @returns {Promise<number> | number}
 */
function nextChange(seen, ms) {
  if (changeCount > seen || !timersRun()) return changeCount;
  return new Promise((done) => {
    const wake = () => {
      changeWaiters.delete(wake);
      done(changeCount);
    };
    changeWaiters.add(wake);
    setTimeout(wake, ms);
  });
}
