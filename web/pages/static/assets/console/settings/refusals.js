// Words the server's refusals of settings in the terms of the form.

const FIXED = "cannot change, because the board has scores. Reset the board first, or make a new one";

/**
 * Refusals that need more than other names for the settings. A name in braces stands for its label.
 * @type {[pattern: RegExp, sentence: string][]}
 */
const SENTENCES = [
  [/^If-Match|^there is no such board/, "Nothing was saved: someone else changed the board just now. Save again"],
  [/^(\w+) cannot change on a board with (?:scores|players).*/, `{$1} ${FIXED}`],
  [
    /^the rule of window "(.+?)" cannot change.*/,
    "The window “$1” has scores, so its rule cannot change. Add another window",
  ],
  [/^windows leaves out "(.+?)".*/, "The window “$1” has scores. Reload the page, and press its Remove button"],
  [/^the number of windows must.*not 0/, "A board needs a window. Save the new one first, and then remove this one"],
  [/^whether history is "all" cannot change.*/, `{history} ${FIXED}`],
  [/^windows has "(.+?)" twice/, "Two windows have the name “$1”. Give each its own"],
  [/^tiebreak has "(.+?)" twice/, "Two tie-breaks have the name “$1”. Give each its own"],
  [/^window "(.+?)": carry, decay and sum need.*/, "The window “$1” needs scores that are added up, and no tie-break"],
  [/^window "(.+?)": sum must name.*/, "The window “$1” must add up another window that has fixed periods"],
  [/^window "(.+?)": sum needs one of.*/, "Give the window “$1” either a number of periods or their weights"],
  [
    /^window "(.+?)": last (?:must be a whole|is \d+ steps).*/,
    "In the window “$1”, {last} must be a whole number of {step}, up to 1,440",
  ],
  [/^(?:operator )?(\w+) needs history to be "all".*/, "{$1} needs {history} to be on"],
  [
    /^window "(.+?)": \w+ does not go with (?:operator )?(\w+), which needs all-time.*/,
    "With {$2}, the window “$1” must be “All time” or “Fixed periods”",
  ],
  [/^elo does not go with (\w+).*/, "Elo ratings do not go with {$1}"],
  [/^votes do not go with history.*/, "{votes} needs {history} to be off"],
  [
    /^window "(.+?)" has final results.*/,
    "The window “$1” has final results, which this would change. Remove it, or reset the board, first",
  ],
  [/^window "(.+?)": prizes need keep.*/, "The window “$1” has prizes, so {keep} must be 2 or more, or empty"],
  [
    /^window "(.+?)": prizes\.\d+\.tier .*/,
    "A prize of the window “$1” is for a tier that is gone. Choose another, or “Any tier”",
  ],
  [/^window "(.+?)": prizes\.\d+\.top_percent .*/, "In the window “$1”, “Top percent” may have up to 4 decimals"],
  [/^league\.window must name.*/, "The league needs its window. Choose another for it, or turn it off, and save"],
  [
    /^league needs window "(.+?)" to have every.*/,
    "The league’s window “$1” must be “Fixed periods”, with 0s or nothing in {grace}",
  ],
  [/^league does not go with a carry in window "(.+?)".*/, "The league’s window “$1” must be “Fixed periods”"],
  [/^league needs the keep of window "(.+?)".*/, "In the league’s window “$1”, {keep} must be 2 or more, or empty"],
  [/^league\.tiers\.\d+ must be a name.*/, "Two tiers have the same name. Give each its own"],
  [/^league\.tiers\.\d+ (.*)/, "A tier’s name $1"],
  [/^teams needs one of windows.*/, "{teams} needs a window that is “All time” or “Fixed periods”"],
  [/^elo needs operator.*/, "Elo ratings need {operator} to be “Add them up”"],
  [/^elo needs order.*/, "Elo ratings need {order} to be “The highest score”"],
  [/^elo needs the first.*/, "Elo ratings need the first window to be “All time”"],
  [/^(\w+) needs shards to be 1.*/, "{$1} needs {shards} to be 1"],
  [/^dense ties need one shard.*/, "Ranks with no gap need {shards} to be 1"],
  [/^votes need a board whose operator.*/, "{votes} needs {operator} to be “Add them up”"],
  [/^bounds allow no score.*/, "No score with this board’s decimals lies between the lowest and the highest allowed"],
  [/^unknown time zone "(.*?)".*/, "There is no time zone “$1”. Choose one from the list, such as Europe/Paris"],
];

/**
 * @param {string} message
 * @param {Record<string, string>} labels By the setting's name.
 */
export function inPlainWords(message, labels) {
  /** @type {(unknown: string, name: string) => string} */
  const label = (unknown, name) => (Object.hasOwn(labels, name) ? `“${labels[name]}”` : unknown);
  for (const [pattern, sentence] of SENTENCES) {
    const match = pattern.exec(message);
    if (match)
      return sentence
        .replace(/\$(\d)/g, (_, group) => match[group] ?? "")
        .replace(/\{([\w.]+)\}/g, (_, name) => label(name, name));
  }
  // Many settings are named by ordinary words, so only a message's subject and names with an underscore are replaced.
  return message
    .replace(/(?<=^|^window "[\w-]+": )(\w+)(?:\.\w+)*/g, label)
    .replace(/(?<![\w"])([a-z]+_[a-z]+)(?![\w"])/g, label);
}
