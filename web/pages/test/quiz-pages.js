// What the tests of the quiz's pages share.

import { once } from "node:events";
import { connect, createServer } from "node:net";
import { expectText } from "./browser.js";

export const PHONE = { viewport: { width: 360, height: 640 }, reducedMotion: "reduce" };
export const PROJECTOR = { viewport: { width: 1280, height: 720 }, reducedMotion: "reduce" };
export const MARKUP = "<img src=x onerror=alert(1)>";

export const expectMessage = (page, want) => expectText(page, ".quiz-message strong", want);
export const choose = (page, text) => page.locator(".choice", { hasText: text }).press("Enter");
export const readAll = (page, selector) => page.locator(`${selector}:visible`).allInnerTexts();
export const goTo = (host, section) => host.getByRole("link", { name: section, exact: true }).press("Enter");

export async function join(page, name) {
  await page.getByLabel("Your name").fill(name);
  await page.keyboard.press("Enter");
  await expectText(page, "[role=status]", "Live");
}

/** Writes a hosted question, whose first choice is right unless `more` says otherwise. */
export function ask(board, id, more) {
  const question = { prompt: `${id}?`, choices: ["Yes", "No", "Maybe"], answer: 0, points: 10, hosted: true };
  return board.call("PUT", `/questions/${id}`, { ...question, ...more });
}

/** Relays connections to the test's server, for the length of test `t`. `cut` drops them all until `heal`. */
export async function relay(t, server) {
  const sockets = new Set();
  let isCut = false;
  const listener = createServer((near) => {
    if (isCut) return near.destroy();
    const far = connect(new URL(server.url).port, "127.0.0.1");
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(from);
      from.on("error", () => {}).on("close", () => to.destroy());
      from.pipe(to);
    }
  });
  await once(listener.listen(0, "127.0.0.1"), "listening");
  const cut = () => {
    isCut = true;
    for (const socket of sockets) socket.destroy();
  };
  t.after(() => listener.close(cut()));
  return { url: `http://127.0.0.1:${listener.address().port}`, cut, heal: () => (isCut = false) };
}
