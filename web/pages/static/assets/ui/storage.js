// Stores one string in localStorage or sessionStorage. If the browser blocks storage, nothing is stored.

/**
 * @param {"localStorage" | "sessionStorage"} where
 * @param {string} name
 */
export function storageItem(where, name) {
  const key = `rankcast.${name}`;
  return {
    get() {
      try {
        return window[where].getItem(key) ?? undefined;
      } catch {
        return undefined;
      }
    },
    /** @param {string | undefined} text */
    set(text) {
      try {
        if (text === undefined) window[where].removeItem(key);
        else window[where].setItem(key, text);
      } catch {
        // The page works until it is reloaded.
      }
    },
  };
}
