import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { it } from "node:test";
import {
  confirm,
  eventually,
  expectAccessibleAndFits,
  expectList,
  expectRows,
  expectText,
  press,
  suite,
  unlock,
} from "./browser.js";
import { consoleOpener, expectOutcome, go } from "./console-pages.js";
import { hostPage, rankedScores, score, Server } from "./server.js";

const DAY_MS = 86_400_000;
const MARKUP = "<img src=x onerror=alert(1)>";

suite("the console", ({ server, open }) => {
  const openConsole = consoleOpener({ server, open });

  it("takes an admin from an empty server to an imported board on another site", async (t) => {
    const empty = await new Server().start();
    t.after(() => empty.close());
    const page = await open(t, empty.url, { api: empty.url, permissions: ["clipboard-read", "clipboard-write"] });
    await go(page, "Console");
    await unlock(page, empty.adminKey);
    await go(page, "New board");
    await page.getByRole("radio", { name: "From a file" }).check();
    const buffer = Buffer.from(`Player,Name,Score\r\nann,Ann,"1,234"\r\nbo,${MARKUP},90\r\n`);
    await page.getByLabel("Drop a file").setInputFiles({ name: "Sales.csv", mimeType: "text/csv", buffer });
    await press(page, "1,234 is 1.234");
    await page.getByText("Found 2 scores").waitFor();
    await page.getByText("More settings").click();
    await press(page, "Add a window");
    await page.getByLabel("Kind").last().selectOption("Sliding");
    await page.getByText("Exactly what happened lately").waitFor();
    await expectAccessibleAndFits(page);
    await press(page, "Create board");

    await press(page, "Import");
    await expectOutcome(page, "Imported 2 scores.");
    await go(page, "Export");
    const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Download CSV")]);
    assert.match(await readFile(await download.path(), "utf8"), /2,ann,1\.234,1,,Ann/);
    assert.deepEqual(
      (await empty.call("GET", "boards/sales")).windows.map(({ name }) => name),
      ["all", "recent"],
    );

    await go(page, "Embed");
    await press(page, "Make the code");
    await press(page, "Copy the code");
    await expectOutcome(page, "Copied. Paste it into your page’s HTML.");
    const code = await page.evaluate(() => navigator.clipboard.readText());
    assert.ok(code.includes(" token=") && !code.includes(empty.adminKey), code);
    await expectAccessibleAndFits(page);
    const site = await open(t, await hostPage(t, empty, code), { api: empty.url });
    await expectRows(site, [`1 ${MARKUP} 90.000`, "2 Ann 1.234"]);
  });

  it("gives the embed code, the preview and the links the same view", async (t) => {
    const windows = [{ name: "all" }, { name: "hot", last: "24h" }];
    const board = await server.board(
      { public: false, windows },
      ...rankedScores(3),
      score("eve", 1, { segments: ["eu"] }),
    );
    const page = await openConsole(t, board, "embed");
    await page.getByLabel("Let viewers choose").check();
    await page.getByLabel("Segment", { exact: true }).selectOption("eu");
    await expectRows(page, ["1 eve 1"]);
    await page.getByRole("combobox", { name: "Window" }).selectOption("hot");
    await page.getByLabel("Rows").fill("2");
    await page.getByLabel("Rows").blur();
    await page.getByLabel("The token lasts").selectOption("A day");
    await expectRows(page, ["1 p1 30", "2 p2 20"]);
    await press(page, "Make the code");
    await page.getByLabel("Embed code").waitFor();

    const [, token] = /window="hot" limit="2" token="(.+?)"/.exec(await page.getByLabel("Embed code").inputValue());
    const { exp } = JSON.parse(Buffer.from(token.split(".")[1], "base64url"));
    assert.equal(Math.round((1000 * exp - Date.now()) / DAY_MS), 1);
    const href = await page.getByRole("link", { name: "Big screen" }).getAttribute("href");
    assert.equal(href, `${board.page}?screen=big&window=hot&limit=2&token=${token}`);
  });

  it("finds, corrects, hides, shows and erases players", async (t) => {
    const board = await server.board({ history: 5 }, ...rankedScores(999));
    await board.post(score("a/b", 3, { name: "Zoë" }), score("x", 2, { name: "Zoey" }), score("y", 1));
    const page = await openConsole(t, board, "players", { viewport: { width: 360, height: 700 } });
    await page.getByLabel("Name or id").fill("ZOE");
    await page.keyboard.press("Enter");
    await expectList(page, "Players", ["1,000 Zoë a/b 3 Manage", "1,001 Zoey x 2 Manage"]);
    await page.getByText("2 found.").waitFor();

    await press(page, "Manage Zoë");
    await page.getByLabel("Score in All time").fill("50000");
    await press(page, "Correct");
    await confirm(page, "Correct");
    await expectList(page, "Players", ["1 Zoë a/b 50,000 Manage", "1,001 Zoey x 2 Manage"]);
    await press(page, "Manage Zoë");
    await eventually(() => page.getByRole("list", { name: "History" }).locator("b").allInnerTexts(), ["50,000", "3"]);
    await expectAccessibleAndFits(page);
    await press(page, "Hide");
    await expectList(page, "Hidden players", ["– Zoë a/b · Hidden Manage"]);
    await expectList(page, "Players", ["– Zoë a/b · Hidden Manage", "1,000 Zoey x 2 Manage"]);
    await expectAccessibleAndFits(page);
    await press(page.getByRole("list", { name: "Players", exact: true }), "Manage Zoë");
    await press(page, "Show again");
    await expectList(page, "Players", ["1 Zoë a/b 50,000 Manage", "1,001 Zoey x 2 Manage"]);

    await press(page, "Manage Zoey");
    await press(page, "Erase");
    await page.getByRole("alertdialog").waitFor();
    await page.keyboard.press("Enter"); // The focus starts on Cancel.
    await page.getByRole("alertdialog").waitFor({ state: "detached" });
    assert.equal((await board.call("GET", "/players/x")).score, 2);
    await press(page, "Erase");
    await confirm(page, "Erase");
    await expectList(page, "Players", ["1 Zoë a/b 50,000 Manage"]);
  });

  it("finishes a search by itself once the board's names are indexed", async (t) => {
    const page = await openConsole(t, await server.board({}, score("a", 1, { name: "Ann" })), "players");
    // A real board needs thousands of players before its first search has to wait for an index.
    await page.route("**/players?name=*", (route) => route.fulfill({ json: { entries: [], settling: true } }));
    await page.getByLabel("Name or id").fill("an");
    await page.keyboard.press("Enter");
    await page.getByText("0 so far. The board’s names are being indexed").waitFor();
    await page.unrouteAll();
    await page.getByText("1 found.").waitFor();
    await expectList(page, "Players", ["1 Ann a 1 Manage"]);
  });

  it("lists the players who were hidden elsewhere, a part at a time", async (t) => {
    const board = await server.board({}, ...rankedScores(27));
    await Promise.all(
      rankedScores(26).map(({ player }) => board.call("PATCH", `/players/${player}`, { hidden: true })),
    );
    const page = await openConsole(t, board, "players");
    const listed = () => page.getByRole("list", { name: "Hidden players" }).getByRole("listitem").count();
    await eventually(listed, 25);
    await press(page, "More hidden players");
    await eventually(listed, 26);
    await press(page, "Manage p9");
    await press(page, "Show again");
    await expectList(page, "Players", ["1 p9 190 Manage", "2 p27 10 Manage"]);
    await eventually(listed, 25);
  });

  it("charts the scores, the leaders and the activity", async (t) => {
    const ago = (days) => ({ at: new Date(Date.now() - days * DAY_MS).toISOString() });
    const windows = [{ name: "all" }, { name: "daily", every: "day" }];
    const scores = [score("ann", 9, ago(3)), score("bo", 4, ago(3)), score("bo", 7, ago(2)), score(MARKUP, 7, ago(2))];
    const page = await openConsole(t, await server.board({ windows }, ...scores), "charts");
    const chart = (title) => page.locator(".panel", { has: page.getByRole("heading", { name: title }) });
    const column = (title, n) => chart(title).locator(`td:nth-child(${n})`).allTextContents();
    const heights = (title) =>
      chart(title)
        .locator("rect")
        .evaluateAll((bars) => bars.map((bar) => bar.getBBox().height));

    await eventually(() => column("Score distribution", 2), ["1", "0", "1", "0", "1"]);
    assert.deepEqual((await heights("Score distribution")).map(Boolean), [true, false, true, false, true]);
    await eventually(() => column("Leaders", 2), [`${MARKUP}, bo`, "ann"]);
    await page.getByRole("img", { name: "3 players scored in at least one, and 0 in every one" }).waitFor();
    assert.deepEqual((await column("Activity", 2)).slice(0, 3), ["2", "2", "0"]);
    await expectAccessibleAndFits(page);
    await page.getByRole("radio", { name: "Daily" }).check();
    await chart("Score distribution").getByText("Nobody has a score in this table yet.").waitFor();
  });

  it("charts the activity since a board began, and keeps an older board's quiet periods", async (t) => {
    const board = await server.board({ windows: [{ name: "yearly", every: "year" }] }, score("ann", 1));
    const page = await openConsole(t, board, "charts");
    await page
      .getByRole("img", { name: "the current period. 1 player scored in at least one, and 1 in every one" })
      .waitFor();
    await board.post(score("ann", 1, { at: "1980-06-01T00:00:00Z" }));
    await page.reload();
    await page
      .getByRole("img", { name: "last 30 periods. 1 player scored in at least one, and 0 in every one" })
      .waitFor();
  });

  it("reads a player afresh, takes numbers as they are shown, and closes the dialog on Back", async (t) => {
    const tiebreak = [
      { name: "Deals", order: "desc" },
      { name: "Days", order: "asc", decimals: 1 },
    ];
    const board = await server.board({ decimals: 2, tiebreak }, score("ann", 1500, { tiebreak: [1200, 2.5] }));
    const page = await openConsole(t, board, "embed", { locale: "de-DE" });
    await go(page, "Players");
    const expectScore = (shown) => expectList(page, "Players", [`1 ann Deals 1.200 · Days 2,5 ${shown} Manage`]);
    await expectScore("1.500,00");
    await board.post(score("ann", 500));
    for (const [before, typed, after] of [
      ["2.000,00", "2.100", "2.100,00"],
      ["2.100,00", "12,5", "12,50"],
      ["12,50", "90.071.992.547.409,91", "90.071.992.547.409,91"],
    ]) {
      await press(page, "Manage ann");
      assert.equal(await page.getByLabel("Score in").inputValue(), before);
      await page.getByLabel("Score in").fill(typed);
      await press(page, "Correct");
      await confirm(page, "Correct");
      await expectScore(after);
    }

    await press(page, "Manage ann");
    await page.getByLabel("Score in").fill("12.5");
    await press(page, "Correct");
    await page.getByText("Write a number, such as 1.250 or -3,5, not “12.5”.").waitFor();
    await page.goBack();
    await page.getByLabel("Embed code").waitFor();
    await page.getByRole("dialog").waitFor({ state: "detached" });
  });

  it("changes only the settings that were edited, and deletes a board after asking", async (t) => {
    const windows = [
      { name: "daily", every: "day", grace: "1h", keep: 30 },
      { name: "chart", every: "day", carry: 0.25 },
      { name: "hot", last: "24h", step: "1h" },
      { name: "trend", decay: 0.5, per: "1h" },
      { name: "week", sum: "daily", weights: [1, 2.5] },
      { name: "all" },
    ];
    const board = await server.board(
      { windows, events: { "a=b": 3 }, closes_at: "2999-01-01T10:00:30Z" },
      score("ann", 1),
    );
    const before = await board.call("GET", "");
    const page = await openConsole(t, board, "settings");
    await page.getByLabel("Title").fill("Renamed");
    await press(page.getByRole("group", { name: "Window" }).last(), "Remove");
    await confirm(page, "Remove");
    await eventually(() => page.getByLabel("Kind").count(), 5);
    await press(page, "Save settings");
    await expectText(page, "h1", "Renamed");
    assert.deepEqual(await board.call("GET", ""), { ...before, title: "Renamed", windows: before.windows.slice(0, 5) });

    await page.getByLabel("Who leads").selectOption("asc");
    await press(page, "Save settings");
    await page.getByText("“Who leads” cannot change, because the board has scores").waitFor();
    await press(page, "Delete the board");
    await confirm(page, "Delete");
    await expectText(page, "h1", "Console");
    await assert.rejects(board.call("GET", ""), /board_not_found/);
  });
});
