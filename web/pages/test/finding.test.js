import assert from "node:assert/strict";
import { it } from "node:test";
import { eventually, expectAccessibleAndFits, expectAll, expectRows, expectText, press, suite } from "./browser.js";
import { hostPage, rankedScores, score } from "./server.js";

const PHONE = { viewport: { width: 360, height: 640 }, reducedMotion: "reduce" };

/** Counts the page's open sockets. */
const countSockets = (page) =>
  page.addInitScript(() => {
    const sockets = [];
    window.openSockets = () => sockets.filter((socket) => socket.readyState <= socket.OPEN).length;
    window.WebSocket = class extends WebSocket {
      constructor(url) {
        super(url);
        sockets.push(this);
      }
    };
  });

const expectSockets = (page, want) => eventually(() => page.evaluate(() => window.openSockets()), want);

/** Gives the rank of the row in the middle of the window, if one is drawn there. */
const rankInView = (page) =>
  page.locator("tbody tr").evaluateAll((rows) => {
    const near = (row) => Math.abs(row.getBoundingClientRect().top - innerHeight / 2) < row.offsetHeight;
    return Number(rows.find(near)?.dataset.rank ?? 0);
  });

suite("finding a place on a board", ({ server, open }) => {
  const embed = async (t, attributes, options) => {
    const body = `<script src="${server.url}/embed.js"></script><rankcast-board ${attributes}></rankcast-board>`;
    return open(t, await hostPage(t, server, body), options);
  };

  it("a player finds their name, is remembered, and watches their neighbours", async (t) => {
    const board = await server.board({}, ...rankedScores(40), score("zoe", 105, { name: "Zoë <b>Smith" }));
    const page = await open(t, `${board.page}?limit=2&me=p1`, PHONE);
    await page.getByLabel("Find a name").fill("nobody");
    await expectText(page, ".found p", "Nobody here has that name.");
    await page.getByLabel("Find a name").fill("ZOE");
    await expectAll(page, ".found li", ["Zoë <b>Smith 31 105 This is me"]);
    await expectAccessibleAndFits(page);

    await press(page, "This is me: Zoë <b>Smith");
    await expectText(page, ".you", "31 You Zoë <b>Smith 5 behind the next place 105");
    const top = ["1 p1 400", "2 p2 390"];
    await expectRows(page, [...top, "29 p29 120", "30 p30 110", "31 Zoë <b>Smith 105", "32 p31 100", "33 p32 90"]);
    await eventually(() => rankInView(page).then((rank) => rank >= 29), true);
    assert.equal(page.url(), `${board.page}?limit=2`, "the link's player has given way");

    await page.reload();
    await board.post(score("p40", 97));
    await expectRows(page, [...top, "30 p30 110", "31 p40 107", "32 Zoë <b>Smith 105", "33 p31 100", "34 p32 90"]);
    await board.post(score("zoe", 290));
    await expectRows(page, ["1 p1 400", "2 Zoë <b>Smith 395", "3 p2 390", "4 p3 380"]);

    await press(page, "Not me");
    await expectAll(page, ".you", []);
    await page.reload();
    await expectRows(page, ["1 p1 400", "2 Zoë <b>Smith 395"]);
    await expectAll(page, ".you", []);
  });

  it("the element goes on down a table and back, live, with few rows and two sockets", async (t) => {
    const board = await server.board({}, ...rankedScores(420));
    const page = await embed(t, `board="${board.name}" controls`, { ...PHONE, prepare: countSockets });
    await expectSockets(page, 1);
    await press(page, "Show more");
    await eventually(async () => {
      const rank = await rankInView(page);
      assert.ok((await page.locator("tbody tr").count()) <= 110, "rows that are far away are dropped");
      if (rank) await page.evaluate(() => scrollBy(0, 4000));
      return rank > 410;
    }, true);
    await expectSockets(page, 2);
    await board.post(score("p420", 15));
    await expectText(page, "[data-player=p420] .badge", "419");
    await expectAll(page, ".more", []);

    await page.evaluate(() => scrollTo(0, 200 * 52));
    await eventually(async () => Math.abs((await rankInView(page)) - 200) < 5, true);
    await press(page, "Back to the top");
    await eventually(() => page.locator("tbody tr").count(), 10);
    await expectSockets(page, 1);
  });

  it("decayed scores of the rows, of later rows and of the viewer are of one moment", async (t) => {
    const at = new Date().toISOString();
    const windows = [{ name: "hot", decay: 0.5, per: "20s" }];
    const board = await server.board({ windows }, ...[1000, 999, 998, 997].map((n, i) => score(`p${i + 1}`, n, { at })));
    const page = await open(t, `${board.page}?limit=2&me=p4&around=0`);
    /** Gives the scores of some players, and then the viewer's, in thousandths of p2's. */
    const expectShares = (players, want) =>
      eventually(async () => {
        const cells = ["p2", ...players].map((player) => `[data-player=${player}] .amount`);
        const texts = await Promise.all([...cells, ".you .amount"].map((cell) => page.locator(cell).textContent()));
        const [base, ...others] = texts.map((text) => Number(text.replace(",", "")));
        return others.map((value, i) => Math.abs((999 * value) / base - want[i]) < 1.5);
      }, want.map(() => true));
    await expectShares([], [997]);
    await page.waitForTimeout(300); // long enough to lose 1%
    await board.post(score("p1", 1, { at }));
    await expectShares(["p1"], [1001, 997]);
    await page.waitForTimeout(300);
    await press(page, "Show more");
    await expectShares(["p3"], [998, 997]);
  });

  it("named tie-breaks, played and unranked players show on the page, a screen and an embed, live", async (t) => {
    const tiebreak = [
      { name: "silver", order: "desc" },
      { name: "time", order: "asc", decimals: 2 },
    ];
    const round = (player, points, silver, time) => score(player, points, { tiebreak: [silver, time] });
    const twice = [round("ann", 5, 2, 6.1), round("bo", 5, 1, 0.25)];
    const board = await server.board({ history: "all", min_scores: 2, tiebreak }, ...twice, ...twice);
    const wide = { viewport: { width: 1280, height: 720 }, prepare: countSockets };
    const pages = await Promise.all([
      open(t, `${board.page}?me=di`, wide),
      open(t, `${board.page}?screen=big`, wide),
      embed(t, `board="${board.name}"`, wide),
    ]);
    const ranked = ["1 ann 4 12.20 10", "2 bo 2 0.50 10"];
    for (const page of pages) {
      await expectRows(page, ranked);
      await expectAll(page, "thead th", ["RANK", "PLAYER", "PLAYED", "SILVER", "TIME", "SCORE"]);
      await expectSockets(page, 1);
    }

    await board.post(round("cy", 9, 1, 1), { player: "di", status: "DNF" });
    for (const page of pages) {
      await expectRows(page, [...ranked, "Needs 1 more cy 1 1.00 9", "DNF di – – –"]);
      await expectAll(page, "tbody .played", ["2", "2", "1", "0"]);
    }
    await expectText(pages[0], ".you", "– You di DNF");
    await expectAccessibleAndFits(pages[0]);

    await board.post(round("cy", 9, 1, 1));
    for (const page of pages) await expectRows(page, ["1 cy 2 2.00 18", "2 ann 4 12.20 10", "3 bo 2 0.50 10", "DNF di – – –"]);
    await board.call("DELETE", "/players/di");
    await expectSockets(pages[0], 1);
  });

  it("played is left out while it says nothing", async (t) => {
    const board = await server.board({ history: "all" }, score("ann", 5));
    const page = await open(t, board.page);
    await expectAll(page, "thead th", ["RANK", "PLAYER", "SCORE"]);
    await board.post(score("ann", 1));
    await expectText(page, "tbody .played", "2");
  });
});
