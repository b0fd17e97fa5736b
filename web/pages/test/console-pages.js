// Steps that the console's tests share.

import assert from "node:assert/strict";
import { expectText, press, unlock } from "./browser.js";

export const go = (page, name) => page.getByRole("link", { name, exact: true }).press("Enter");

export const expectOutcome = (page, want) => expectText(page, ".outcome:not(:empty)", want);

export const labelled = (scope, label) => scope.getByLabel(label, { exact: true });
export const unfold = (page, title) => page.locator("summary", { hasText: title }).press("Enter");

export async function save(page, outcome = "Saved.") {
  await press(page, "Save settings");
  await page.locator("form:not([aria-busy]) > .outcome", { hasText: outcome }).waitFor();
}

/** Fails unless a board has these settings, among others. */
export async function expectSettings(server, name, want) {
  const settings = await server.call("GET", `boards/${name}`);
  assert.deepEqual(Object.fromEntries(Object.keys(want).map((key) => [key, settings[key]])), want);
}

/** Returns a function that opens a section of a board in the unlocked console. Without a board, it opens `#section`. */
export function consoleOpener({ server, open }) {
  return async (t, board, section, options) => {
    const page = await open(t, `${server.url}/console#${board ? `/${board.name}/` : ""}${section}`, options);
    await unlock(page, server.adminKey);
    return page;
  };
}
