import assert from "node:assert/strict";
import { it } from "node:test";
import { eventually, expectAccessible, expectNotice, expectRows, expectState, expectText, suite } from "./browser.js";
import { isFirefox } from "./launch.js";
import { rankedScores, score, Server } from "./server.js";

/** Periods of a year, so that a rollover all but never falls inside a test. */
const YEARLY = "0 0 1 1 *";
const WINDOWS = [{ name: "all" }, { name: "daily", every: "day", grace: "87600h" }];
const IN_MARCH = "2025-03-08T10:00:00Z";

suite("the board's page", ({ server, open }) => {
  it("moves rows as scores arrive, and holds them during a pause", async (t) => {
    const board = await server.board({ decimals: 2 });
    const page = await open(t, `${board.page}?limit=3`);
    await expectNotice(page, "No scores yet");
    await board.post(score("ann", 30, { name: "Ann" }), score("bo", 20.5), score("cy", 10));
    await expectRows(page, ["1 Ann 30.00", "2 bo 20.50", "3 cy 10.00"]);
    await expectState(page, "Live");

    const row = await page.locator("[data-player=bo]").elementHandle();
    await board.post(score("bo", 1000), score("di", 30));
    await expectRows(page, ["1 bo 1,020.50", "2 Ann 30.00", "2 di 30.00"]);
    assert.ok(await row.evaluate((tr) => tr.isConnected && tr.sectionRowIndex === 0), "the same row moved up");
    assert.equal(await row.evaluate((tr) => tr.querySelector(".move").ariaLabel), "up 1");

    await page.getByRole("button", { name: "Pause" }).click();
    await expectState(page, "Paused");
    const socket = await page.evaluateHandle(async (name) => {
      const seen = [];
      document.querySelector("rankcast-board").client.watch(name, {}, { onChange: (view) => seen.push(view) });
      return seen;
    }, board.name);
    await board.post(score("di", 1));
    await eventually(() => socket.evaluate((seen) => seen.at(-1).standings?.entries[1].score), 31);
    await expectRows(page, ["1 bo 1,020.50", "2 Ann 30.00", "2 di 30.00"]);
    await page.getByRole("button", { name: "Resume" }).click();
    await expectRows(page, ["1 bo 1,020.50", "2 di 31.00", "3 Ann 30.00"]);
  });

  it("carries on through a restart of the server", async (t) => {
    const own = await new Server().start();
    t.after(() => own.close());
    const board = await own.board({}, score("ann", 1));
    const page = await open(t, board.page);
    await expectState(page, "Live");
    page.on("load", () => assert.fail("the page reloaded"));

    await own.stop();
    await expectState(page, "Reconnecting");
    await expectRows(page, ["1 ann 1"]);
    await own.start();
    await board.post(score("bo", 2));
    await expectRows(page, ["1 bo 2", "2 ann 1"]);
    await expectState(page, "Live");
  });

  it("shows a private board only to a link with a token", async (t) => {
    const board = await server.board({}, score("ann", 1));
    const page = await open(t, board.page);
    await expectRows(page, ["1 ann 1"]);
    await board.call("PUT", "", { public: false });
    await expectNotice(page, "This board is private");
    await expectRows(page, []);

    await page.goto(`${board.page}?token=${await board.token()}`);
    await expectRows(page, ["1 ann 1"]);
    await page.getByRole("link", { name: "Rankcast" }).click();
    await page.getByRole("link", { name: board.name, exact: true }).click();
    await expectRows(page, ["1 ann 1"]);

    await page.goto(`${board.page}?token=${server.adminKey}`);
    await expectText(page, ".notice p", "The token is cut short, or is a key. Watching takes a token, never a key.");
  });

  it("says what is wrong with a link, and finds a board that is made later", async (t) => {
    const page = await open(t, `${server.url}/b/later?limit=101`);
    await expectText(page, ".notice p", "The limit must be a whole number from 1 to 100.");
    await page.goto(`${server.url}/b/later?window=weekly`);
    await expectNotice(page, "No such board");
    await server.call("PUT", "boards/later", { public: true });
    await expectNotice(page, "This view cannot be shown");
    await page.getByRole("radio", { name: "All time" }).click();
    await expectNotice(page, "No scores yet");
  });

  it("shows users' text as text, and within a phone's width", async (t) => {
    const markup = "<img src=x onerror=alert(1)>";
    const long = "ن海".repeat(50);
    const scores = [
      score("a", 9007199254740991, { name: markup, segments: [markup] }),
      score("b", 1, { name: long, segments: [markup] }),
    ];
    const board = await server.board({ title: markup }, ...scores);
    const page = await open(t, `${board.page}?segment=${encodeURIComponent(markup)}`, {
      viewport: { width: 320, height: 600 },
    });
    await expectRows(page, [`1 ${markup} 9,007,199,254,740,991`, `2 ${long} 1`]);
    await expectText(page, "h1", markup);
    assert.deepEqual(await page.getByLabel("Segment").locator("option").allTextContents(), ["All segments", markup]);
    assert.equal(await page.locator("img[src=x]").count(), 0);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 320);
  });

  it("keeps the window, the period and the segment in the address", async (t) => {
    const old = { at: IN_MARCH, segments: ["kr"] };
    const board = await server.board({ windows: WINDOWS }, score("ann", 5, old), score("bo", 7, { at: IN_MARCH }));
    const page = await open(t, board.page);
    await page.getByRole("radio", { name: "Daily" }).click();
    await expectNotice(page, "No scores yet");
    await page.getByLabel("Period").selectOption({ label: "Mar 8, 2025" });
    await expectRows(page, ["1 bo 7", "2 ann 5"]);
    await expectText(page, ".countdown", "Ended Mar 9, 2025, 12:00 AM");
    await page.getByLabel("Segment").selectOption("kr");
    await expectRows(page, ["1 ann 5"]);
    assert.equal(page.url(), `${board.page}?window=daily&period=2025-03-08&segment=kr`);

    await page.goBack();
    await expectRows(page, ["1 bo 7", "2 ann 5"]);
    await page.goForward();
    await page.reload();
    await expectRows(page, ["1 ann 5"]);
    await expectText(page, ".scope", "Daily · Mar 8, 2025 · kr");
    await page.getByRole("radio", { name: "All time" }).click();
    await eventually(() => page.url(), `${board.page}?window=all&segment=kr`);
  });

  it("counts down to the end of the period, and marks one that is final", async (t) => {
    const board = await server.board({ windows: [{ name: "year", every: YEARLY, grace: "1s" }] });
    const end = Date.parse((await board.call("GET", "/entries")).ends_at);
    const page = await open(t, board.page, { prepare: (p) => p.clock.setFixedTime(end - 90_061_000) });
    await expectText(page, ".countdown", "Ends in 1d 01:01:01");
    await page.clock.setFixedTime(end - 59_000);
    await expectText(page, ".countdown", "Ends in 00:59");
    await page.goto(`${board.page}?period=${IN_MARCH}`);
    await expectState(page, "Final");
  });

  it("says when the rows are settling or stale", async (t) => {
    const board = await server.board({});
    let socket;
    const page = await open(t, board.page, { prepare: (p) => p.routeWebSocket(/live/, (route) => (socket = route)) });
    await eventually(() => socket !== undefined, true);
    await expectState(page, "Connecting");
    for (const [flags, want] of [
      [{ settling: true }, "Settling"],
      [{ settling: true, stale: true }, "Stale"],
      [{}, "Live"],
    ]) {
      socket.send(JSON.stringify({ type: "snapshot", total: 0, entries: [], ...flags }));
      await expectState(page, want);
    }
  });

  it("rounds decayed scores alike", async (t) => {
    const halfLifeAgo = new Date(Date.now() - 8760 * 3600_000).toISOString();
    const windows = [{ name: "trend", decay: 0.5, per: "8760h" }];
    const board = await server.board({ windows }, score("ann", 25, { at: halfLifeAgo }), score("bo", 3));
    await expectRows(await open(t, board.page), ["1 ann 12.50", "2 bo 3.00"]);
  });

  it("pins the viewer's own rank, with the gap to the next place", async (t) => {
    const board = await server.board({}, ...rankedScores(30));
    const page = await open(t, `${board.page}?me=new`, { viewport: { width: 390, height: 500 } });
    await expectText(page, ".you", "– You Not ranked yet");
    await board.post(score("new", 53));
    await expectText(page, ".you", "26 You new 7 behind the next place 53");
    const { y, height } = await page.locator(".you").boundingBox();
    assert.ok(y + height <= 501, "the dock is on screen without scrolling");

    await board.post(score("p30", 45));
    await expectText(page, ".you", "27 You new 2 behind the next place 53");
    await board.post(score("p30", 2));
    await expectText(page, ".you", "27 You new 4 behind the next place 53");
    await board.post(score("new", 1000));
    await expectText(page, ".you", "1 You new In the lead 1,053");
    await expectText(page, "tr[aria-current] bdi", "new");
  });

  it("works by keyboard, and keeps the focus as views change", async (t) => {
    const board = await server.board({ windows: WINDOWS }, score("ann", 5, { at: IN_MARCH }));
    const page = await open(t, board.page);
    await expectRows(page, ["1 ann 5"]);
    const press = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    await press("Tab", "Tab", "Enter");
    await expectState(page, "Paused");
    await press("Tab", "ArrowRight");
    await expectNotice(page, "No scores yet");
    await expectState(page, "Live");
    await eventually(() => page.getByLabel("Period").locator("option").count(), 2);
    await press("Tab", "ArrowDown");
    await expectRows(page, ["1 ann 5"]);
    assert.equal(page.url(), `${board.page}?window=daily&period=2025-03-08`);
    assert.equal(await page.locator("select:focus").getAttribute("aria-label"), "Period");
  });

  it("passes an accessibility check, light and dark, as the index does", async (t) => {
    const board = await server.board(
      { windows: WINDOWS, tiebreak: "asc" },
      ...rankedScores(4).map((s) => ({ ...s, tiebreak: 1, segments: ["kr"] })),
    );
    const page = await open(t, `${board.page}?me=p4`, { viewport: { width: 1024, height: 600 } });
    await page.locator(".you").waitFor();
    await page.getByLabel("Segment").waitFor();
    await expectAccessible(page);
    await page.emulateMedia({ colorScheme: "dark" });
    await expectAccessible(page);
    await page.goto(server.url);
    await page.locator(".card li").first().waitFor();
    await expectAccessible(page);
  });

  it("fits a big screen and turns its pages", async (t) => {
    const board = await server.board({}, ...rankedScores(12));
    const options = {
      viewport: { width: 1280, height: 720 },
      reducedMotion: "reduce",
      prepare: (p) => p.clock.install(),
    };
    const page = await open(t, `${board.page}?screen=big&turn=600`, options);
    const ranks = () => page.locator("tbody .badge").allTextContents();
    await eventually(ranks, ["1", "2", "3", "4", "5", "6", "7", "8", "9", "10"]);
    const last = await page.locator("tbody tr").last().boundingBox();
    assert.ok(last.y + last.height > 620 && last.y + last.height <= 720, "the rows fill the height");

    await page.clock.fastForward(600_000);
    await eventually(ranks, ["11", "12"]);
    await page.clock.fastForward(600_000);
    await eventually(async () => (await ranks()).length, 10);
    await page.setViewportSize({ width: 720, height: 1280 });
    await eventually(async () => (await ranks()).length, 12);
    assert.equal(await page.evaluate(() => document.documentElement.scrollHeight), 1280);
  });

  it("is transparent as an overlay", { skip: isFirefox && "its driver takes no transparent screenshots" }, async (t) => {
    const board = await server.board({}, ...rankedScores(2));
    const page = await open(t, `${board.page}?screen=overlay`, {
      colorScheme: "dark",
      viewport: { width: 400, height: 600 },
    });
    await expectRows(page, ["1 p1 20", "2 p2 10"]);
    assert.equal(await page.getByRole("button").count(), 0);

    const png = await page.screenshot({ omitBackground: true });
    const alphas = await page.evaluate(async (base64) => {
      const image = await createImageBitmap(new Blob([Uint8Array.from(atob(base64), (c) => c.charCodeAt(0))]));
      const canvas = new OffscreenCanvas(400, 600).getContext("2d");
      canvas.drawImage(image, 0, 0);
      return [30, 550].map((y) => canvas.getImageData(200, y, 1, 1).data[3]);
    }, png.toString("base64"));
    assert.deepEqual(alphas, [255, 0], "the title is solid, and what is under the rows is clear");
  });
});
