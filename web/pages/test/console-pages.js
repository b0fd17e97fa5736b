// Steps that the console's tests share.

import { expectText, unlock } from "./browser.js";

export const go = (page, name) => page.getByRole("link", { name, exact: true }).press("Enter");

export const expectOutcome = (page, want) => expectText(page, ".outcome:not(:empty)", want);

/** Returns a function that opens a section of a board in the unlocked console. Without a board, it opens `#section`. */
export function consoleOpener({ server, open }) {
  return async (t, board, section, options) => {
    const page = await open(t, `${server.url}/console#${board ? `/${board.name}/` : ""}${section}`, options);
    await unlock(page, server.adminKey);
    return page;
  };
}
