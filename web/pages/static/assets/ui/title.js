// Shows a title whose lines break only between words. Its styles multiply the font size by --word-fit.

/** A word that needs a smaller scale than this is broken after all. */
const SMALLEST = 0.4;

// The work waits for a frame, because it changes the size that is being observed.
const observer = new ResizeObserver((entries) => {
  for (const { target } of entries) requestAnimationFrame(() => fitLongestWord(/** @type {HTMLElement} */ (target)));
});

/**
 * @param {HTMLElement} node
 * @param {string} title
 */
export function setTitle(node, title) {
  if (node.textContent === title) return;
  node.textContent = title;
  node.style.setProperty("--letters", `${title.length}`);
  fitLongestWord(node);
  observer.observe(node);
}

/** @param {HTMLElement} node */
function fitLongestWord(node) {
  const { style } = node;
  style.overflowWrap = "normal";
  style.removeProperty("--word-fit");
  if (node.scrollWidth > node.clientWidth) {
    // Letters do not shrink in exact proportion, so some room is left.
    style.setProperty("--word-fit", `${Math.max(SMALLEST, (0.97 * node.clientWidth) / node.scrollWidth)}`);
  }
  // Some browsers would break a word that fits, to balance the lines, so breaking is allowed only as a last resort.
  if (node.scrollWidth > node.clientWidth) style.overflowWrap = "anywhere";
}
