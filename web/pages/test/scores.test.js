import assert from "node:assert/strict";
import { it } from "node:test";
import { confirm, eventually, expectAccessibleAndFits, expectAll, expectList, press, suite } from "./browser.js";
import { consoleOpener, expectOutcome, go } from "./console-pages.js";
import { rankedScores, score } from "./server.js";

const totalOf = async (board, player, query = "") => (await board.call("GET", `/players/${player}${query}`)).score;

suite("the console's scores", ({ server, open }) => {
  const openConsole = consoleOpener({ server, open });

  it("are edited, struck and restored with all that they carry", async (t) => {
    const more = { id: "s", tiebreak: 7, segments: ["eu"], details: { run: 1 } };
    const settings = { history: "all", decimals: 1, tiebreak: "asc", events: { win: 3 } };
    const board = await server.board(settings, score("ann", 500, more));
    await board.post({ player: "bo", event: "win", count: 2 });
    await board.call("PUT", "", { events: { win: 10 } });
    const page = await openConsole(t, board, "scores", { locale: "de-DE", viewport: { width: 360, height: 640 } });
    await expectAll(page, "[aria-label=Scores] b", ["6,0", "500,0"]);
    await press(page, "Edit ann 500,0");
    await page.getByLabel("Score", { exact: true }).fill("2.100,5");
    await press(page, "Save");
    await expectOutcome(page, "Saved.");
    await press(page, "Strike ann 2.100,5");
    await press(page, "Restore ann 2.100,5");
    await expectOutcome(page, "Restored.");
    const [{ id, tiebreak, segments, details }] = (await board.call("GET", "/players/ann/history")).history;
    assert.deepEqual({ id, tiebreak, segments, details }, more);
    assert.equal(await totalOf(board, "ann"), 2100.5);

    await press(page, "Strike bo 6,0");
    await expectAll(page, "[aria-label=Scores] s", ["6,0"]);
    await assert.rejects(totalOf(board, "bo"), /player_not_found/);
    await expectAccessibleAndFits(page);
    await press(page, "Restore bo 6,0");
    await expectAll(page, "[aria-label=Scores] s", []);
    assert.equal(await totalOf(board, "bo"), 6, "a restored event keeps the points that it had");
  });

  it("show a match as one row, even across pages, and strike it whole", async (t) => {
    const board = await server.board({ history: "all" });
    await board.call("POST", "/matches", { players: [score("ann", 3), score("bo", 1)] });
    await board.post(...rankedScores(49));
    const page = await openConsole(t, board, "scores");
    await press(page, "Older scores");
    await page.getByRole("button", { name: /^Strike (ann 3, bo 1|bo 1, ann 3)$/ }).press("Enter");
    await confirm(page, "Strike");
    await expectOutcome(page, "Struck.");
    assert.equal(await page.getByRole("list", { name: "Scores" }).getByRole("listitem").count(), 50);
    assert.equal((await board.call("GET", "/entries?fresh=true")).total, 49);
  });

  it("are struck from a player's history, which says what was final", async (t) => {
    const windows = [{ name: "all" }, { name: "yearly", every: "year" }];
    const board = await server.board(
      { history: "all", windows },
      score("ann", 5, { at: "2020-06-01T00:00:00Z" }),
      score("ann", 2),
    );
    await board.call("PUT", "", { windows: [windows[0], { ...windows[1], grace: "0s" }] });
    const past = "?window=yearly&period=2020";
    await eventually(async () => (await board.call("GET", `/entries${past}&fresh=true`)).final, true);
    const page = await openConsole(t, board, "players");
    await press(page, "Manage ann");
    await press(page, "Strike score 5");
    await expectOutcome(page, "Struck. This is final, and was left as it is: Yearly · 2020.");
    await expectList(page, "Players", ["1 ann Played 1 2 Manage"]);
    assert.equal(await totalOf(board, "ann", past), 5);
    await go(page, "Scores");
    await expectAll(page, "[aria-label=Scores] s", ["5"]);
  });
});
