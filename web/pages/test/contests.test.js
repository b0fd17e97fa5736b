import assert from "node:assert/strict";
import { it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { eventually, expectAccessibleAndFits, expectAll, expectNotice, expectRows, expectText } from "./browser.js";
import { expectList, press, suite } from "./browser.js";
import { hostPage, score } from "./server.js";

const PHONE = { viewport: { width: 360, height: 640 } };

const choose = (page, name) => page.getByRole("radio", { name, exact: true }).check();

/** Waits until the rows that have a zone or a prize read as `want`, such as "ann Going up". */
function expectNotes(page, want) {
  const read = (notes) => notes.map((note) => `${note.closest("tr").dataset.player} ${note.textContent}`);
  return eventually(() => page.locator(".row-note:visible").evaluateAll(read), want);
}

/** Ends a board's all-time window. */
async function end(board) {
  await board.call("PUT", "", { closes_at: new Date() });
  await board.call("POST", "/results");
}

suite("contests on a board's page", ({ server, open }) => {
  it("show a league player their group and its zones", async (t) => {
    const league = { window: "season", tiers: ["Bronze", "Gold"], size: 5, promote: 3 };
    const windows = [{ name: "season", every: "year", grace: "0s" }, { name: "all" }];
    const board = await server.board({ windows, league, ties: "dense" });
    for (const [player, points] of Object.entries({ ann: 50, bo: 40, cy: 40, di: 20, ed: 10, flo: 99 })) {
      await board.post(score(player, points));
    }
    const page = await open(t, `${board.page}?me=di&limit=3`, PHONE);
    await expectRows(page, ["1 ann 50", "2 bo 40", "2 cy 40", "3 di 20", "4 ed 10"]);
    await expectText(page, ".caption", "Bronze The top 3 go up to Gold");
    // Di's rank is 3, but three players are ahead of her.
    await expectNotes(page, ["ann Going up", "bo Going up", "cy Going up"]);
    await page.getByRole("timer").getByText("Ends in").first().waitFor();
    await expectAccessibleAndFits(page);
    await board.post(score("di", 25));
    await expectNotes(page, ["ann Going up", "di Going up", "bo Going up", "cy Going up"]);

    await choose(page, "Players");
    await page.waitForURL(/of=players/);
    await page.locator(".ranked [data-player=flo]").waitFor();
    await expectNotes(page, []);

    await page.goto(`${board.page}?me=gus`);
    await expectNotice(page, "Not in a group yet");
    await board.post(score("gus", 1));
    await expectRows(page, ["1 flo 99", "2 gus 1"]);
  });

  it("say how a league player's last period ended, and show the demotion zone", async (t) => {
    const prizes = [{ name: "Cup", ranks: [1, 1] }];
    const league = { tiers: ["Bronze", "Gold"], promote: 2, demote: 1 };
    const windows = [{ name: "round", every: "2s", grace: "0s", prizes }];
    const board = await server.board({ windows, league }, score("ann", 3), score("bo", 2), score("cy", 1));
    const readResults = async () => (await board.call("GET", "/players/bo/results")).results;
    await eventually(async () => (await readResults()).length, 1);
    const [{ period }] = await readResults();
    const page = await open(t, `${board.page}?me=bo&period=${encodeURIComponent(period)}`);
    await expectList(page, "Podium", ["ann 1 3 Cup", "bo 2 2", "cy 3 1"]);
    await expectText(page, ".own-result", "Your result: Place 2 in Bronze · Went up to Gold");
    await choose(page, "Players");
    await expectText(page, ".caption", "Winners in Bronze");
    await choose(page, "My group");

    // The rounds go on for as long as the page looks.
    await board.call("PUT", "", { league: { ...league, promote: 1 } });
    await page.getByLabel("Period", { exact: true }).selectOption("");
    let seen = false;
    const looking = Promise.all([
      page.locator("[data-player=bo] [data-zone=demote]", { hasText: "Going down" }).waitFor(),
      page.getByText("Last place goes down to Bronze").waitFor(),
      page.getByText("Last time: Place 2 in Gold · Went down to Bronze").waitFor(),
    ]).finally(() => (seen = true));
    while (!seen) await Promise.all([board.post(score("ann", 2), score("bo", 1)), Promise.race([looking, sleep(300)])]);
    await looking;
  });

  it("show a podium and prizes when a contest ends, and keep the place of a hidden winner", async (t) => {
    const prizes = [
      { name: "Cup", ranks: [1, 1] },
      { name: "<b>Mug</b>", top_percent: 80 },
    ];
    const scores = [score("ann", 9, { name: "Ann" }), score("bo", 5), score("cy", 5), score("di", 2), score("ed", 1)];
    const board = await server.board({ windows: [{ name: "all", prizes }] }, ...scores);
    const page = await open(t, `${board.page}?screen=big`);
    await page.locator("[data-player=ann]").waitFor();
    await expectAll(page, ".podium", []);
    await end(board);
    await expectList(page, "Podium", ["Ann 1 9 Cup", "bo cy 2 5 <b>Mug</b>"]);
    await expectNotes(page, ["ann Cup", "bo <b>Mug</b>", "cy <b>Mug</b>", "di <b>Mug</b>"]);
    await expectAll(page, ".changed", []);
    await board.call("PATCH", "/players/ann", { hidden: true });
    await expectList(page, "Podium", ["Name not shown 1 9 Cup", "bo cy 2 5 <b>Mug</b>"]);
    await expectText(page, ".changed", "The table below has changed since these results were recorded.");
    await expectAccessibleAndFits(page);
  });

  it("rank teams in an element on another site, and open a team's members", async (t) => {
    const windows = [{ name: "all" }, { name: "hot", last: "1h" }];
    const otters = { team: "Otters & co" };
    const scores = [score("ann", 5, otters), score("bo", 4, otters), score("cy", 7, { team: "Herons" })];
    const board = await server.board({ windows, teams: { operator: "sum" } }, ...scores);
    const tag = `<rankcast-board board="${board.name}" controls me="ann"></rankcast-board>`;
    const site = await hostPage(t, server, `<script type="module" src="${server.url}/embed.js"></script>${tag}`);
    const page = await open(t, site, PHONE);
    await choose(page, "Teams");
    await expectRows(page, ["1 Otters & co 9", "2 Herons 7"]);
    await page.getByText("2 teams").waitFor();
    await expectAccessibleAndFits(page);

    await press(page, "Members of Otters & co");
    await expectRows(page, ["1 ann 5", "2 bo 4"]);
    await expectText(page, ".caption", "Otters & co");
    await board.post(score("bo", 2));
    await expectRows(page, ["1 bo 6", "2 ann 5"]);
    await page.keyboard.press("Enter"); // "All teams" has the focus.
    await expectRows(page, ["1 Otters & co 11", "2 Herons 7"]);

    await choose(page, "Hot"); // A sliding window has no teams.
    await expectRows(page, ["1 cy 7", "2 bo 6", "3 ann 5"]);
    assert.equal(await page.getByRole("radio", { name: "Teams" }).count(), 0);
    await choose(page, "All time");
    await end(board);
    await expectList(page, "Podium", ["Otters & co 1 11", "Herons 2 7"]);
  });
});
