// The picture of the remote page, and the way between its pixels and ours.

import { find, part } from './dom.js';

/** @typedef {{ jpeg: string, width: number, height: number }} Picture */

export const screen = find('screen', HTMLImageElement);

/** The width of the remote page, in its own pixels. */
let pageWidth = 1;

/** How many of our pixels show one of the remote page's. */
export const scale = () => screen.getBoundingClientRect().width / pageWidth;

/** @param {Picture} picture */
export function showPicture({ jpeg, width }) {
  screen.src = `data:image/jpeg;base64,${jpeg}`;
  pageWidth = width;
}

/**
 * Shows the page as the session ended. A hidden tab has had no pictures, so its last one would mislead.
 * @param {string | undefined} jpeg
 */
export function showLastPicture(jpeg) {
  if (jpeg) return showPicture({ jpeg, width: pageWidth, height: 0 });
  if (!document.hidden) return;
  screen.removeAttribute('src');
  part('no-picture').hidden = false;
}

/** Gives the keyboard to the remote page. */
export function focusPage() {
  part('keyboard').focus({ preventScroll: true });
}
