import assert from "node:assert/strict";
import { it } from "node:test";
import { eventually, expectAll, expectNotice, expectRows, expectState, expectText, press, suite } from "./browser.js";
import { hostPage, score, Server } from "./server.js";

const WINDOWS = [{ name: "all" }, { name: "daily", every: "day" }];
const IN_MARCH = "2025-03-08T10:00:00Z";
const inHours = (hours) => new Date(Date.now() + hours * 3600_000).toISOString();

/** Records every status and notice that the element shows from now on. */
const recordStates = (page) =>
  page.locator("rankcast-board").evaluateHandle((node) => {
    const seen = new Set();
    node.addEventListener("rankcast-view", () => {
      for (const shown of node.shadowRoot.querySelectorAll("[role=status], .notice:not([hidden]) h2")) seen.add(shown.textContent);
    });
    return seen;
  });
const statesOf = (record) => record.evaluate((seen) => [...seen]);

suite("what a board says of itself", ({ server, open }) => {
  const embed = async (t, attributes, options) => {
    const body = `<script src="${server.url}/embed.js"></script><rankcast-board ${attributes}></rankcast-board>`;
    return open(t, await hostPage(t, server, body), options);
  };

  it("asks for a token again after an error page, a failure or a hang, and trims it", async (t) => {
    const board = await server.board({ public: false }, score("ann", 1));
    const page = await embed(t, `board="${board.name}"`, { prepare: (p) => p.clock.install() });
    await expectNotice(page, "This board is private");
    await page.locator("rankcast-board").evaluate((node, token) => {
      window.answers = [
        () => "<html>\n<h1>502 Bad Gateway</h1>",
        () => "error",
        () => Promise.reject(new Error("offline")),
        () => new Promise(() => {}),
        () => `${token}\n`,
      ];
      node.refreshToken = () => window.answers.shift()();
    }, await board.token());
    await eventually(async () => {
      await page.clock.fastForward(2_000);
      return page.evaluate(() => window.answers.length);
    }, 0);
    await expectRows(page, ["1 ann 1"]);
  });

  it("stays live while a token is renewed or replaced", async (t) => {
    const board = await server.board({ public: false }, score("ann", 1));
    const sockets = [];
    const relay = (socket) => sockets.push(socket) && socket.connectToServer();
    const page = await embed(t, `board="${board.name}" token="${await board.token()}"`, {
      prepare: (p) => p.routeWebSocket(/live/, relay),
    });
    await expectState(page, "Live");
    const record = await recordStates(page);
    await sockets[0].close({ code: 4401 });
    await board.post(score("ann", 1));
    await expectRows(page, ["1 ann 2"]);
    await page.locator("rankcast-board").evaluate((node, token) => node.setAttribute("token", token), await board.token({ ttl: "2h" }));
    await board.post(score("ann", 1));
    await expectRows(page, ["1 ann 3"]);
    assert.deepEqual(await statesOf(record), ["Live"]);
    assert.equal(sockets.length, 3);
  });

  it("keeps the old rows while another tab loads, and Back does not pause", async (t) => {
    const board = await server.board({ windows: WINDOWS }, score("ann", 5, { at: IN_MARCH }));
    let held;
    const page = await open(t, board.page, { prepare: (p) => p.routeWebSocket(/window=daily/, (socket) => (held = socket)) });
    await expectRows(page, ["1 ann 5"]);
    const record = await recordStates(page);
    await page.getByRole("radio", { name: "Daily" }).click();
    await eventually(() => held !== undefined, true);
    await expectRows(page, ["1 ann 5"]);
    held.send(JSON.stringify({ type: "snapshot", total: 1, entries: [{ rank: 1, player: "bo", score: 2 }] }));
    await expectRows(page, ["1 bo 2"]);
    assert.deepEqual((await statesOf(record)).sort(), ["Connecting", "Live"]);

    await press(page, "Pause");
    await expectState(page, "Paused");
    await page.goBack();
    await expectRows(page, ["1 ann 5"]);
    await expectState(page, "Live");
  });

  it("notices a frozen server within 15 seconds", async (t) => {
    const own = await new Server().start();
    const board = await own.board({}, score("ann", 1));
    const page = await open(t, board.page, { prepare: (p) => p.clock.install() });
    await expectState(page, "Live");
    const resume = own.freeze();
    t.after(() => resume() && own.close());
    await page.clock.pauseAt((await page.evaluate(() => Date.now())) + 14_000);
    await expectState(page, "Reconnecting");
    resume();
    await page.clock.resume();
    await expectState(page, "Live");
  });

  it("takes new settings and segments at once", async (t) => {
    const board = await server.board({ operator: "best" });
    const page = await open(t, board.page);
    await expectState(page, "Live");
    // No timer runs from here on, so nothing can be polled.
    await page.clock.pauseAt(Date.now() + 1000);
    await board.call("PUT", "", { decimals: 3 });
    await board.post(score("ann", 59.612));
    await expectRows(page, ["1 ann 59.612"]);
    await board.post(score("ann", 1, { segments: ["kr"] }));
    await eventually(() => page.getByLabel("Segment").locator("option").allTextContents(), ["All segments", "kr"]);
  });

  it("shows and lists a public board to a link whose token has expired or is cut short", async (t) => {
    const board = await server.board({}, score("ann", 1));
    const token = await board.token({ ttl: "1s" });
    const status = async () => (await fetch(`${server.url}/v1/tokens`, { method: "POST", headers: { Authorization: `Bearer ${token}` } })).status;
    await eventually(status, 401);
    const page = await open(t, server.url);
    for (const bad of [token, token.slice(0, 50)]) {
      await page.goto(`${server.url}/?token=${bad}`);
      await expectNotice(page, "This link has expired");
      await page.getByRole("link", { name: board.name, exact: true }).click();
      await expectRows(page, ["1 ann 1"]);
    }
  });

  it("says in plain words that it is empty, private, not open, closed or over", async (t) => {
    const page = await open(t, server.url);
    for (const [settings, query, state, notice] of [
      [{}, "", "Live", "No scores yet"],
      [{ public: false }, "", "Off air", "This board is private"],
      [{ opens_at: inHours(1) }, "", "Not open yet", "Not open yet"],
      [{ closes_at: inHours(-1) }, "", "Closed", "This board has closed"],
      [{ windows: WINDOWS }, "?window=daily&period=previous", "Ended", "No scores in this period"],
      [{ windows: WINDOWS }, "?window=daily&period=2999-01-01", "Not open yet", "Not open yet"],
      [{ windows: WINDOWS }, "?window=daily&period=soon", "Off air", "This view cannot be shown"],
      [{}, "?window=gone", "Off air", "This view cannot be shown"],
    ]) {
      await page.goto((await server.board(settings)).page + query);
      await expectState(page, state);
      await expectNotice(page, notice);
      assert.doesNotMatch(await page.locator(".notice").innerText(), /curl|token|window|[=/"]/);
    }
  });

  it("opens and closes by the clock, with no frame", async (t) => {
    const board = await server.board({ opens_at: inHours(1), closes_at: inHours(2) });
    const page = await open(t, board.page, { prepare: (p) => p.clock.install() });
    await expectState(page, "Not open yet");
    await page.clock.fastForward("01:01:00");
    await expectState(page, "Live");
    await page.clock.fastForward("01:00:00");
    await expectState(page, "Closed");
    await page.goto(server.url);
    await expectAll(page, `.card:has([href$="/${board.name}"]) > p`, [`${board.name} · Public · Closed`]);
  });

  it("shows a command only to a site that asks for hints, and needs no Intl.Segmenter", async (t) => {
    const board = await server.board({});
    const page = await embed(t, `board="${board.name}" hints`, { prepare: (p) => p.addInitScript(() => delete Intl.Segmenter) });
    await expectText(page, "figcaption", "Post the first score");
    await board.post(...["👩🏽\u200d🚀 Ann", "🇰🇷🇫🇷", "E\u0301va"].map((name, i) => score(`p${i}`, 9 - i, { name })));
    await eventually(() => page.locator(".avatar").allTextContents(), ["👩🏽\u200d🚀", "🇰🇷", "E\u0301"]);
  });
});
