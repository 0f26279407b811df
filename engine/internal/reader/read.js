// The walk that reads a document in order, text and controls together.

const MAX_DEPTH = 800;
const MAX_TOKENS = 2000000;
const MAX_TEXT_LENGTH = 8000000;
/** A control with more text than this has its content listed after it too. */
const MAX_LABEL_LENGTH = 100;
/** An element that only has a listener is a container, not a control, past this much text. */
const MAX_LISTENER_TEXT = 300;
const ERROR_CLASS = /(?:^|[\s_-])(?:errors?|errorlist|invalid-feedback|(?:alert|text)-danger)(?:$|[\s_-])/i;
/** What these hold is not shown as it stands. */
const OPAQUE_TAGS = new Set(['textarea', 'select', 'canvas', 'iframe', 'object']);
const UNREAD_TAGS = new Set([...UNSPOKEN_TAGS, 'meta', 'link', 'option', 'optgroup', 'audio', 'video', 'symbol']);

/**
 * What an element inherits from those around it.
 * @typedef {object} Surroundings
 * @property {boolean} [silent] text is not shown, or is already in a control's name
 * @property {boolean} [aside] out of sight until hovered or focused
 * @property {boolean} [revealed] visibility is hidden, but hover or focus changes that
 * @property {string} [clipped] the position of the collapsed box around it
 * @property {boolean} [ariaHidden]
 * @property {boolean} [inert]
 * @property {boolean} [pointer] the pointer cursor is inherited
 * @property {boolean} [inControl]
 * @property {Element} [list] listens on behalf of its items
 * @property {boolean} [preformatted]
 */

/**
 * An element with the styles that are asked for again and again. Each read of a computed style is dear.
 * @typedef {object} Box
 * @property {Element} element
 * @property {CSSStyleDeclaration} style
 * @property {string} display
 * @property {boolean} plain it is rendered, and neither it nor anything around it is invisible or transparent
 */

const PLAINLY_VISIBLE = { visibilityProperty: true, opacityProperty: true };

class Reading {
  /** @type {Token[]} */
  tokens = [];
  /** @type {{element: Element, start: number, end: number} | null} */
  modal = null;
  controlCount = 0;
  textLength = 0;
  depth = 0;
  cut = false;
  revealsOnHover = hoverRevealTest();

  /**
   * @param {Element} element
   * @param {Surroundings} outer
   * @param {boolean} [sideBySide] its parent lays it out in a row
   */
  walk(element, outer, sideBySide = false) {
    const tag = tagOf(element);
    if (UNREAD_TAGS.has(tag)) return;
    if (this.depth > MAX_DEPTH) return this.plainContent(element, outer);
    if (this.tokens.length > MAX_TOKENS || this.textLength > MAX_TEXT_LENGTH) {
      this.cut = true;
      return;
    }
    const style = getComputedStyle(element);
    const display = style.display;
    const box = { element, style, display, plain: Element.prototype.checkVisibility.call(element, PLAINLY_VISIBLE) };
    const around = this.surroundings(box, outer);
    if (!around) {
      if (standInFor(element)) this.addControl(describeControl(element, controlRole(element)));
      return;
    }
    const flows = display === 'inline' || display === 'contents';
    const isCell = display === 'table-cell' || /^(?:(?:grid)?cell|(?:column|row)header)$/.test(explicitRole(element));
    const edge = flows ? '' : isCell || sideBySide || display.startsWith('inline') ? ' ' : BREAK;
    if (tag === 'br') this.tokens.push(BREAK);
    else if (edge !== '') this.tokens.push(edge);
    this.depth++;
    this.structure(box, around);
    this.depth--;
    if (isCell) this.tokens.push(CELL);
    else if (edge !== '') this.tokens.push(edge);
  }

  /**
   * Reads what lies too deep to walk as the browser's own plain text, without its controls.
   * @param {Element} element
   * @param {Surroundings} around
   */
  plainContent(element, around) {
    this.cut = true;
    if (!(element instanceof HTMLElement) || !isRendered(element)) return;
    this.tokens.push(BREAK);
    this.addText(element.innerText, { ...around, preformatted: true });
    this.tokens.push(BREAK);
  }

  /**
   * Works out how far an element can be seen; null when it cannot be at all.
   * @param {Box} box
   * @param {Surroundings} outer
   * @returns {Surroundings | null}
   */
  surroundings({ element, style, display, plain }, outer) {
    let around = outer;
    const position = style.position;
    const escapesClip = position === 'fixed' || position === 'absolute' && around.clipped === 'static';
    if (around.clipped && escapesClip) around = { ...around, clipped: '' };
    if (display === 'none') {
      if (!this.revealsOnHover(element)) return null;
      around = { ...around, aside: true };
    } else if (display === 'block' && style.contentVisibility === 'hidden') {
      return null;
    } else if (!plain && style.visibility !== 'visible' && !around.revealed && this.revealsOnHover(element)) {
      around = { ...around, aside: true, revealed: true };
    } else if (!around.aside) {
      if (position !== 'static' && (isScreenReaderOnly(element, style) || isOffPage(element, style))) {
        around = { ...around, aside: true };
      } else if (display !== 'inline' && isCollapsed(element, style)) {
        around = this.revealsOnHover(element) ? { ...around, aside: true } : { ...around, clipped: position };
      } else if (!plain && style.opacity === '0' && rectOf(element).top < innerHeight) {
        // What is transparent further down may be waiting to fade in, and is read.
        if (style.pointerEvents === 'none' && !this.revealsOnHover(element)) return null;
        around = { ...around, aside: true };
      }
    }
    if (attr(element, 'aria-hidden') === 'true') around = { ...around, ariaHidden: true };
    if (attr(element, 'inert') !== null) around = { ...around, inert: true };
    return around.aside && around.ariaHidden ? null : around;
  }

  /**
   * Wraps an element's content in the kind of line it makes.
   * @param {Box} box
   * @param {Surroundings} around
   */
  structure(box, around) {
    const { element } = box;
    const { tokens } = this;
    const kind = lineKind(box);
    if (!kind) return this.content(box, around);
    const start = tokens.length;
    if (kind === 'dialog') return this.dialog(box, around);
    /** @type {Opening} */
    const opening = { open: kind };
    if (kind === 'heading') opening.level = Number(attr(element, 'aria-level')) || Number(tagOf(element)[1]) || 2;
    tokens.push(opening);
    const [controls, length] = [this.controlCount, this.textLength];
    this.content(box, kind === 'code' ? { ...around, preformatted: true } : around);
    const isLarge = this.textLength - length > MAX_LISTENER_TEXT || this.controlCount - controls > 1;
    if (kind === 'error' && (isLarge || fieldsIn(element).length > 0)) {
      tokens[start] = ''; // the class marks a part of the page that has an error, not the message
      return;
    }
    if (kind !== 'code' && !joinIntoOneLine(tokens, start + 1, kind === 'row') && kind === 'row') opening.open = '';
    tokens.push(CLOSE);
  }

  /**
   * @param {Box} box
   * @param {Surroundings} around
   */
  dialog(box, around) {
    const { element } = box;
    const start = this.tokens.length;
    const before = this.controlCount + this.textLength;
    this.tokens.push({ line: { k: 'dialog', p: [{ t: accessibleName(element, 'listbox') }] } });
    this.content(box, around);
    if (this.controlCount + this.textLength === before) {
      this.tokens.length = start;
    } else if (!around.aside && isModal(element) && (!this.modal || isOnTop(element))) {
      this.modal = { element, start, end: this.tokens.length };
    }
  }

  /**
   * @param {Box} box
   * @param {Surroundings} outer
   */
  content(box, outer) {
    const { element, style } = box;
    const shown = (box.plain || style.visibility === 'visible' || Boolean(outer.revealed)) && !outer.clipped;
    const pointer = HAND_CURSORS.has(style.cursor);
    const around = pointer === Boolean(outer.pointer) ? outer : { ...outer, pointer };
    if (!shown || outer.inert) {
      const hasStandIn = !outer.inert && (standInFor(element) || editorAround(element));
      if (hasStandIn) this.addControl(describeControl(element, controlRole(element)));
      return this.children(box, around, shown);
    }
    if (element instanceof HTMLIFrameElement || tagOf(element) === 'frame') return this.frame(element, around);
    const role = controlRole(element);
    if (role && !onlyWrapsALink(element, role)) return this.control(box, around, role);
    const isGroup = explicitRole(element).endsWith('group') || tagOf(element) === 'fieldset';
    if (isGroup && partsOf(element).length > 0) {
      this.addControl(describeControl(element, 'group'));
      return this.children(box, { ...around, silent: true, inControl: true }, true);
    }
    if (isGroup && attr(element, 'aria-label')) this.addGroupName(element, around);
    const behaviour = outer.inControl ? '' : behaviourRole(element, pointer && !outer.pointer ? style.cursor : '');
    if (behaviour && style.pointerEvents === 'none') return this.children(box, around, true);
    if (behaviour === 'clickable' && isList(element)) return this.children(box, { ...around, list: element }, true);
    if (behaviour) return this.looseControl(box, around, behaviour);
    if (outer.list && !outer.inControl && outer.list === parentNodeOf(element) && !isContainer(element)) {
      return this.looseControl(box, around, 'clickable');
    }
    if (element instanceof HTMLImageElement && element.alt.trim()) this.addText(` (image: ${element.alt}) `, around);
    this.children(box, namesItsControl(element) ? { ...around, silent: true, inControl: true } : around, true);
  }

  /**
   * @param {Box} box
   * @param {Surroundings} around
   * @param {boolean} shown
   */
  children({ element, style, display }, around, shown) {
    if (OPAQUE_TAGS.has(tagOf(element))) return;
    const root = shadowOf(element);
    if (root) watchRoot(root);
    const sideBySide = display.endsWith('flex') && style.flexDirection.startsWith('row');
    for (const child of childrenOf(element)) {
      if (child instanceof Element) this.walk(child, around, sideBySide);
      else if (shown && child instanceof Text) this.addText(child.data, around);
    }
  }

  /**
   * @param {Box} box
   * @param {Surroundings} around
   * @param {string} role
   */
  control(box, around, role) {
    const { element } = box;
    const control = describeControl(element, role);
    const isLong = (control.t ?? control.n).length > MAX_LABEL_LENGTH && !control.in;
    if (isLong) control.n = looseName(element) || control.n;
    this.addControl(control);
    if (control.in === 'editor' || !shadowOf(element) && element.childElementCount === 0 && !isLong) return;
    this.children(box, { ...around, inControl: true, silent: !isLong }, true);
  }

  /**
   * An element with no role is a control if it is one thing, not a container that listens for its content.
   * @param {Box} box
   * @param {Surroundings} around
   * @param {string} role
   */
  looseControl(box, around, role) {
    const { element } = box;
    const { tokens } = this;
    const [start, controls, length] = [tokens.length, this.controlCount, this.textLength];
    tokens.push('');
    this.children(box, around, true);
    const [inner, text] = [this.controlCount - controls, this.textLength - length];
    const onlyListens = !around.pointer && (role === 'clickable' || role === 'hoverable');
    if (onlyListens && (text > MAX_LISTENER_TEXT || inner > 0 && !matches(element, 'tr, li, article'))) return;
    if (inner > 0 && text === 0 && role !== 'dropzone' && role !== 'draggable') return;
    const { width, height } = rectOf(element);
    if (text === 0 && (around.aside || width < 2 || height < 2 || drawsAToggle(element))) return;
    const whole = looseName(element);
    const content = () => tokens.slice(start);
    const ownText = () => squeeze(content().map((token) => (typeof token === 'string' ? token : ' ')).join(''));
    const namesItsControls = inner > 0 && whole === accessibleName(element, role);
    const name = namesItsControls ? squeeze(attr(element, 'aria-label') ?? '') || ownText() : whole;
    const saysItAll = inner === 0 && name.length <= MAX_LABEL_LENGTH && (name.includes(ownText()) || text <= 2) &&
      !content().some((token) => typeof token === 'object' && 'line' in token);
    if (saysItAll) tokens.length = start + 1;
    looseControls.set(element, tokens[start] = describeControl(element, role, name.slice(0, MAX_LABEL_LENGTH)));
    this.controlCount++;
  }

  /**
   * @param {Element} element
   * @param {Surroundings} around
   */
  frame(element, around) {
    const { width, height } = rectOf(element);
    if (around.aside || width < 2 || height < 2) return;
    const name = squeeze(attr(element, 'aria-label') || attr(element, 'title') || attr(element, 'name') || '');
    this.tokens.push({ line: { k: 'frame', p: [{ t: name.slice(0, MAX_NEARBY_LENGTH) }], f: idOf(element) } });
    this.controlCount++;
  }

  /**
   * Gives the name of a group of fields that shows none, since it may be all that tells them from others.
   * @param {Element} group
   * @param {Surroundings} around
   */
  addGroupName(group, around) {
    const name = squeeze(attr(group, 'aria-label') ?? '').slice(0, MAX_NEARBY_LENGTH);
    const hasFields = selectAll(group, 'input:not([type=hidden]), select, textarea, [role=radio]').length > 0;
    if (hasFields && !shownText(group).includes(name)) this.addText(` ${name}: `, around);
  }

  /** @param {Control} control */
  addControl(control) {
    this.tokens.push(control);
    this.controlCount++;
  }

  /**
   * @param {string} text
   * @param {Surroundings} around
   */
  addText(text, around) {
    if (around.silent || around.aside) return;
    const kept = text.slice(0, Math.max(0, MAX_TEXT_LENGTH - this.textLength));
    this.cut ||= kept.length < text.length;
    this.textLength += kept.trim().length;
    if (!around.preformatted) this.tokens.push(kept);
    else kept.split('\n').forEach((line, i) => this.tokens.push(i > 0 ? BREAK : '', line));
  }
}

/** @type {(element: Element) => Element[]} */
const fieldsIn = (element) => selectAll(element, 'input, select, textarea');

/** @param {Box} box */
function lineKind({ element, display }) {
  const role = explicitRole(element) || tagOf(element);
  if (role === 'heading' || /^h[1-6]$/.test(role)) return 'heading';
  if (role === 'row' || role === 'tr' || display === 'table-row') return 'row';
  if (role === 'dialog' || role === 'alertdialog') return 'dialog';
  if (role === 'alert') return 'alert';
  const classes = attr(element, 'class');
  if (classes && ERROR_CLASS.test(classes) && !classes.includes('success') && !controlRole(element)) return 'error';
  if (role === 'listitem' || role === 'li' && !display.startsWith('inline')) return 'item';
  return role === 'pre' ? 'code' : '';
}

/**
 * An item of a navigation tree is its link: a click beside that does nothing.
 * @param {Element} element
 * @param {string} role
 */
function onlyWrapsALink(element, role) {
  const isPlainItem = role === 'treeitem' && tagOf(element) === 'li' && !listenerRoles.has(element);
  return isPlainItem && selectAll(element, 'a[href]').length > 0;
}

/**
 * The picture of a checkbox or radio, which lies where the input before it does.
 * @param {Element} element
 */
function drawsAToggle(element) {
  const input = previousElementOf(element);
  if (!input || !matches(input, 'input:is([type=checkbox], [type=radio])') || !isRendered(input)) return false;
  const { left, top, width, height } = rectOf(element);
  const box = rectOf(input);
  const [x, y] = [left + width / 2, top + height / 2];
  return box.left <= x && x <= box.right && box.top <= y && y <= box.bottom;
}

/**
 * A label whose words are its control's name need not be read twice.
 * @param {Element} element
 */
function namesItsControl(element) {
  /** @type {Element | null} */
  const control = element instanceof HTMLLabelElement ? element.control : null;
  if (!control || !controlRole(control)) return false;
  if (attr(control, 'aria-label') || attr(control, 'aria-labelledby')) return false;
  // A field that nobody is shown, such as the one behind the parts of a date, is not listed to carry the label.
  const { opacity, pointerEvents } = getComputedStyle(control);
  const isUnlisted = attr(control, 'aria-hidden') === 'true' || opacity === '0' && pointerEvents === 'none';
  if (isUnlisted && !standInFor(control)) return namesAGroup(element);
  return (isRendered(control) || standInFor(control) !== null) && shownText(element).length <= MAX_LABEL_LENGTH;
}

/** @param {Element} label */
function namesAGroup(label) {
  const groups = selectAll(parentOf(label) ?? label, '[role=group]');
  return groups.some((group) => partsOf(group).length > 0 && referencedBy(group, 'aria-labelledby').includes(label));
}

/**
 * A dialog is modal if it says so, or if it and its backdrop cover the window's corners.
 * @param {Element} dialog
 */
function isModal(dialog) {
  if (matches(dialog, ':modal, [aria-modal=true]')) return true;
  const backdrop = elementAt(2, 2);
  if (!backdrop || backdrop !== elementAt(innerWidth - 20, innerHeight - 20)) return false;
  return getComputedStyle(backdrop).position === 'fixed' && isOnTop(dialog);
}

/** @param {Element} element */
function isOnTop(element) {
  const { left, top, width, height } = rectOf(element);
  const hit = elementAt(left + width / 2, Math.max(0, top) + Math.min(height, innerHeight) / 2);
  return hit !== null && lineage(hit).includes(element);
}

/**
 * Reads an element and all in it. An open modal dialog's lines come first.
 * @param {Element | null} root
 */
function readFrom(root) {
  const reading = new Reading();
  if (root) reading.walk(root, {});
  const { tokens, modal } = reading;
  const controls = /** @type {Control[]} */ (tokens.filter((token) => typeof token === 'object' && 'i' in token));
  const leading = modal ? assembleLines(tokens.splice(modal.start, modal.end - modal.start, BREAK)) : [];
  const lines = leading.concat(assembleLines(tokens));
  nameTheRest(lines, controls);
  const title = titleOf(document).slice(0, MAX_NAME_LENGTH);
  return { title, modal: leading.length, lines, controls, cut: reading.cut };
}

/**
 * Reads what a control holds, or else the row, form or section around it.
 * @param {Element} element
 */
function readWithin(element) {
  const control = describeAny(element);
  const held = element instanceof HTMLSelectElement ? optionsOf(element).map(optionLabel) :
    (control.v ?? '').length > MAX_LABEL_LENGTH ? control.v?.split('\n') : undefined;
  if (held) {
    const lines = [{ p: [{ c: control.i }] }, ...held.map((t) => ({ k: 'code', p: [{ t }] }))];
    return { title: titleOf(document), lines, controls: [control] };
  }
  const sections = 'tr, li, form, fieldset, dialog, section, article, nav, aside, main, header, footer, body, ' +
    '[role=row], [role=dialog], [role=menu], [role=listbox], [role=group], [role=region], ' +
    '[role=tabpanel], [role=toolbar]';
  const holdsMore = (/** @type {Element} */ at) => shownText(at) !== shownText(element) || fieldsIn(at).length > 1;
  if (!CONTROL_ROLES.has(control.r) && isContainer(element)) return readFrom(element);
  const around = lineage(element).find((at) => matches(at, sections) && (at === element || holdsMore(at)));
  return readFrom(around ?? documentElementOf(document));
}
