// Animates rows. The DOM already has the final order when an animation starts.

const SLIDE_MS = 320;
const FLASH_MS = 900;

const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

/** A hidden tab draws no frames, so its animations would pile up. */
const skipAnimation = () => reducedMotion.matches || document.hidden;

/**
 * Makes `rows` the children of `parent`, sliding each from where it was. A new row rises from the bottom edge.
 * @param {HTMLElement} parent
 * @param {HTMLElement[]} rows
 * @param {boolean} slide False if the rows are another part of the table, and have not moved.
 */
export function reorder(parent, rows, slide) {
  const old = /** @type {HTMLElement[]} */ ([...parent.children]);
  if (old.length === rows.length && old.every((row, i) => row === rows[i])) return;
  const tops = new Map(slide ? old.map((row) => [row, row.offsetTop]) : []);

  for (const row of old) if (!rows.includes(row)) row.remove();
  for (const [i, row] of rows.entries()) {
    if (parent.children[i] !== row) parent.insertBefore(row, parent.children[i] ?? null);
  }
  if (skipAnimation() || tops.size === 0) return;

  const bottom = parent.offsetHeight;
  const moves = rows.map((row) => ({ row, distance: (tops.get(row) ?? bottom) - row.offsetTop }));
  for (const { row, distance } of moves) {
    if (distance === 0) continue;
    // Animations are additive, so a row that changes direction while it moves does not jump.
    row.animate(
      { transform: [`translateY(${distance}px)`, "translateY(0)"] },
      { duration: SLIDE_MS, easing: "cubic-bezier(0.4, 0, 0.2, 1)", composite: "add" },
    );
  }
}

/**
 * Briefly highlights a value that changed.
 * @param {HTMLElement} node
 */
export function flash(node) {
  if (skipAnimation()) return;
  node.animate({ backgroundColor: ["var(--flash)", "transparent"] }, { duration: FLASH_MS, easing: "ease-out" });
}
