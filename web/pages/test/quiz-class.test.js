// What happens to phones and a projector in a real classroom.

import assert from "node:assert/strict";
import { it } from "node:test";
import { confirm, eventually, expectAll, expectState, expectText, press, suite, unlock } from "./browser.js";
import { ask, choose, expectMessage, goTo, join, PHONE, PROJECTOR, readAll, relay } from "./quiz-pages.js";

const LONG =
  "Which of the following gases makes up the largest share of the air that we breathe at sea level, when it is " +
  "measured by volume and all of the water vapour has first been taken out?";

const withoutTags = async (page, selector) => (await readAll(page, selector)).map((text) => text.replace(/ #\w{4}/, ""));
const expectPlayingAs = (phone, name) => eventually(() => withoutTags(phone, "#heading p"), [`Playing as ${name}`]);

/** Waits until the elements are wholly in the window, with nothing over them and no word broken across lines. */
function expectInView(page, selector) {
  const faultsOf = (nodes) =>
    nodes.flatMap((node) => {
      const { top, bottom, left, right } = node.getBoundingClientRect();
      const front = document.elementFromPoint((left + right) / 2, (top + bottom) / 2);
      const faults = top < 0 || bottom > innerHeight || right > innerWidth || !node.contains(front) ? [node.innerText] : [];
      for (const texts = document.createTreeWalker(node, NodeFilter.SHOW_TEXT); texts.nextNode(); ) {
        for (const { 0: word, index } of texts.currentNode.data.matchAll(/\w+/g)) {
          const range = new Range();
          range.setStart(texts.currentNode, index);
          range.setEnd(texts.currentNode, index + word.length);
          if (range.getClientRects().length > 1) faults.push(`broken: ${word}`);
        }
      }
      return faults;
    });
  const visible = page.locator(`:is(${selector}):visible`);
  return eventually(async () => ((await visible.count()) > 0 ? visible.evaluateAll(faultsOf) : "none"), []);
}

suite("a class at a quiz", ({ server, open }) => {
  const quiz = () => server.board({ guests: true, tiebreak: "asc" });

  async function hostOf(t, board, url = server.url) {
    const host = await open(t, `${url}/b/${board.name}/host`, PROJECTOR);
    await unlock(host, server.adminKey);
    await expectState(host, "Live");
    return host;
  }

  async function phoneOf(t, board, name, url = server.url) {
    const phone = await open(t, `${url}/b/${board.name}/play`, PHONE);
    await join(phone, name);
    return phone;
  }

  it("has rude names caught in the lobby, and gone after a reset", async (t) => {
    const board = await quiz();
    await ask(board, "a");
    const [host, one, two] = await Promise.all([hostOf(t, board), phoneOf(t, board, "Rude"), phoneOf(t, board, "Worse")]);
    await expectText(host, ".lobby h2", "2 players joined");
    assert.doesNotMatch(await host.locator("body").innerText(), /Rude|Worse/);

    await goTo(host, "Lobby");
    await host.getByRole("button", { name: "Rename Rude" }).press("Enter");
    await host.getByLabel("Name", { exact: true }).fill("Ann");
    await press(host, "Rename");
    await host.getByText("Renamed.").waitFor();
    await host.getByRole("button", { name: "Remove Worse" }).press("Enter");
    await confirm(host, "Remove");
    await expectPlayingAs(one, "Ann");
    await one.reload();
    await expectPlayingAs(one, "Ann");
    await join(two, "Bo");
    await goTo(host, "Present");
    await press(host, "Show the names to the room");
    await eventually(() => withoutTags(host, ".names li"), ["Bo", "Ann"]);

    // One phone misses the reset, and learns of it only when it answers.
    const { players } = await board.call("GET", "/quiz/lobby");
    await board.call("PATCH", `/players/${players[0].player}`, { hidden: true });
    await one.route("**/lobby/*", (route) => (route.request().method() === "GET" ? route.abort() : route.fallback()));
    await press(host, "Reset for the next class");
    await confirm(host, "Reset");
    await expectText(host, ".lobby h2", "Nobody has joined yet");
    await press(host, "Open question 1");
    await choose(one, "Yes");
    await Promise.all([one, two].map((phone) => phone.getByLabel("Your name").waitFor()));
    assert.deepEqual((await board.call("GET", "/players")).entries, []);
  });

  it("is one pupil in two tabs", async (t) => {
    const board = await quiz();
    const first = await open(t, `${board.page}/play`, PHONE);
    const second = await first.context().newPage();
    await second.goto(first.url());
    await second.getByLabel("Your name").waitFor();
    await join(first, "Ann");
    await expectPlayingAs(first, "Ann");
    await expectAll(second, "#heading p", await readAll(first, "#heading p"));
    assert.equal((await board.call("GET", "/quiz/lobby")).total, 1);
    await press(second, "Leave");
    await confirm(second, "Leave");
    await first.getByLabel("Your name").waitFor();
  });

  it("keeps its question through a cut link, and sends each answer once", async (t) => {
    const [board, link] = await Promise.all([quiz(), relay(t, server)]);
    await ask(board, "a", { attempts: 3 });
    const [host, phone] = await Promise.all([hostOf(t, board, link.url), phoneOf(t, board, "Ann", link.url)]);
    const stored = async () => {
      const [{ answers }] = (await board.call("GET", "/quiz/results")).players;
      return answers.map(({ choice, attempts }) => ({ choice, attempts }));
    };
    await press(host, "Open question 1");
    await expectMessage(phone, "Pick an answer");

    link.cut();
    await Promise.all([host, phone].map((page) => expectState(page, "Reconnecting")));
    await press(host, "Close the question");
    await expectText(host, ".outcome", "The server cannot be reached.");
    await choose(phone, "Maybe");
    await expectMessage(phone, "Sending…");
    await choose(phone, "No");
    await expectText(phone, "[data-mark=chosen]", "B No Sending…");
    for (const page of [host, phone]) assert.deepEqual(await readAll(page, ".question h2"), ["a?"]);
    link.heal();
    await expectMessage(phone, "Answer sent");
    await expectMessage(host, "1 answered");
    await expectAll(host, ".outcome", []);
    assert.deepEqual(await stored(), [{ choice: 1, attempts: 1 }]);

    // The answer arrives, but its reply never does.
    await phone.route("**/a/answers*", (route) => route.fetch(), { times: 1 });
    await choose(phone, "Yes");
    await expectMessage(phone, "Sending…");
    await expectText(phone, ".quiz-message span", "You can change it: 1 attempt left.");
    assert.deepEqual(await stored(), [{ choice: 0, attempts: 2 }]);

    link.cut();
    await board.call("DELETE", "/questions/a");
    link.heal();
    await expectMessage(phone, "You’re in");
    await expectMessage(host, "Nothing to open yet");
  });

  it("sees the whole of a long question, which a double click only opens", async (t) => {
    const board = await quiz();
    const choices = ["Nitrogen", "Oxygen", "Dichlorodifluoromethane", "Carbon dioxide, with a little of several others"];
    await ask(board, "a", { prompt: LONG, choices, seconds: 600 });
    await ask(board, "b", { prompt: LONG, choices: [...choices, ...choices, ...choices], seconds: 600 });
    const [host, phone] = await Promise.all([hostOf(t, board), phoneOf(t, board, "Ann")]);
    const button = host.locator(".quiz-message button");
    const fitsEveryProjector = async (more) => {
      for (const [width, height] of [
        [1920, 1080],
        [1024, 768],
        [1280, 720],
      ]) {
        await host.setViewportSize({ width, height });
        await expectInView(host, `.question h2, .choice, .quiz-message, ${more}`);
      }
    };

    // The second press comes just after the button has become "Close the question".
    await button.evaluate((node) => {
      const pressAgain = (_, observer) => node.textContent.startsWith("Close") && (observer.disconnect(), node.click());
      new MutationObserver(pressAgain).observe(node, { childList: true });
    });
    await host.getByRole("button", { name: "Open question 1", disabled: false }).dblclick();
    await expectMessage(host, "0 answered");
    await fitsEveryProjector("[role=timer]");
    await expectInView(phone, ".question h2, .choice, .quiz-message [role=timer]");
    await choose(phone, "Oxygen");
    await expectMessage(host, "1 answered");
    assert.equal((await board.call("GET", "/questions/a/results")).state, "open");
    await press(host, "Close the question");
    await expectText(host, "[data-mark=right]", "A Nitrogen ✓ Right 0");
    await fitsEveryProjector(".actions button");

    await press(host, "Open question 2");
    await eventually(() => phone.locator(".choice").count(), 12);
    await phone.locator(".choice").last().click();
    assert.ok(await phone.evaluate(() => scrollY > 0));
    await expectInView(phone, ".quiz-message [role=timer]");
    await expectMessage(phone, "Answer sent");
    await board.call("POST", "/questions/b/close");
    await expectMessage(phone, "Not this time");
    await expectInView(phone, ".quiz-message strong");
  });

  it("tells a latecomer what there is to do", async (t) => {
    const board = await quiz();
    await ask(board, "a");
    await board.call("POST", "/questions/a/open");
    await board.call("POST", "/questions/a/close");
    const checked = (phone) => phone.waitForResponse(/questions\/a\?/);
    const phone = await open(t, `${board.page}/play`, PHONE);
    await Promise.all([checked(phone), join(phone, "Ann")]);
    await expectMessage(phone, "You’re in");

    await ask(board, "homework", { hosted: false });
    await board.call("POST", "/quiz/finish");
    await expectMessage(phone, "1 question for you");
    await expectInView(phone, ".quiz-message button");
    await press(phone, "Start");
    await choose(phone, "No");
    await expectMessage(phone, "Not this time");
    await Promise.all([checked(phone), phone.reload()]);
    await expectMessage(phone, "All done");
    await expectText(phone, ".quiz-message span", "0 of 1 answer right, for 0 points.");
  });
});
