// Scales a box's text down until it fits. The box's styles multiply their font size by --fit.

const SMALLEST = 0.4;
const STEP = 0.05;

/**
 * Finds the largest scale at which no word has to break and the box ends above the bottom of the window. A style can
 * set --min-fit, the scale below which the page scrolls instead.
 * @param {HTMLElement} box
 * @param {string} texts A selector for the elements whose words must stay whole.
 */
export function fitText(box, texts) {
  const parts = [...box.querySelectorAll(texts)];
  const style = getComputedStyle(box);
  const scrollsBelow = Number(style.getPropertyValue("--min-fit")) || SMALLEST;
  const isTooWide = () => parts.some((part) => part.scrollWidth > part.clientWidth + 1);
  const isTooTall = () =>
    box.getBoundingClientRect().bottom + scrollY + parseFloat(style.scrollMarginBottom) > innerHeight;
  box.classList.add("measuring");
  for (let scale = 1; scale >= SMALLEST; scale -= STEP) {
    box.style.setProperty("--fit", `${scale}`);
    if (!isTooWide() && (scale - STEP < scrollsBelow || !isTooTall())) break;
  }
  box.classList.remove("measuring");
}
