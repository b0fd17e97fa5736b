// Compares names as an import does, and finds those that may be a slip for another.

/** Letters that Unicode does not split into a base and an accent, as people type them. */
const PLAIN_LETTERS = new Map(
  Object.entries({ ø: "o", ł: "l", đ: "d", ð: "d", ħ: "h", æ: "ae", œ: "oe", þ: "th" }),
);

/** Shorter names often differ by one letter, as Al and Ali do. */
const MIN_SLIP_LENGTH = 4;

/**
 * Spells a typed name as it is stored.
 * @param {string} name
 */
export const tidyName = (name) => name.trim().replace(/\s+/g, " ").normalize("NFC");

/**
 * Gives the same text for names that differ only in letter case, spacing or Unicode form. Accents count.
 * @param {string} name
 */
export function nameKey(name) {
  const visible = name.replace(/[\p{Cf}\p{Variation_Selector}]/gu, "").normalize("NFKD");
  // Going through upper case folds ß and ς. It would also make the dotless ı an i, which is another letter.
  return tidyName(visible.toLowerCase().replace(/[^ı]+/g, (text) => text.toUpperCase().toLowerCase()));
}

/**
 * Returns the words of a name, without case, accents or punctuation.
 * @param {string} name
 */
function wordsOf(name) {
  const bare = nameKey(name).normalize("NFD").replace(/\p{Mn}/gu, "").replaceAll("ı", "i");
  const plain = [...bare].map((letter) => PLAIN_LETTERS.get(letter) ?? letter).join("");
  return plain.split(/[\s\p{P}]+/u).filter(Boolean);
}

/**
 * Whether a word of a name starts with the text, which may run over several words.
 * @param {string} name
 * @param {string} text
 */
export function hasWordStarting(name, text) {
  return ` ${wordsOf(name).join(" ")}`.includes(` ${wordsOf(text).join(" ")}`);
}

/**
 * Whether two names differ only in accents, punctuation, the order of their words, or one slip of the fingers.
 * @param {string} first
 * @param {string} second
 */
export function areAlike(first, second) {
  const [left, right] = [wordsOf(first), wordsOf(second)];
  const [a, b] = [[...left.join("")], [...right.join("")]];
  if (a.join("") === b.join("") || left.sort().join(" ") === right.sort().join(" ")) return true;
  if (Math.max(a.length, b.length) < MIN_SLIP_LENGTH) return false;
  while (a.length > 0 && a[0] === b[0]) for (const letters of [a, b]) letters.shift();
  while (a.length > 0 && a.at(-1) === b.at(-1)) for (const letters of [a, b]) letters.pop();
  return Math.max(a.length, b.length) === 1 || (a.length === 2 && a.reverse().join("") === b.join(""));
}
