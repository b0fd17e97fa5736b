// Copies a field's text.

/**
 * Returns what to tell the user.
 * @param {HTMLTextAreaElement} control
 * @param {string} noun What the text is.
 * @param {string} next What to do with it.
 */
export async function copyFrom(control, noun, next) {
  control.select();
  try {
    await navigator.clipboard.writeText(control.value);
    return `Copied. ${next}`;
  } catch {
    return `The ${noun} is selected: copy it with Ctrl+C or ⌘C.`; // There is no clipboard over plain HTTP.
  }
}
