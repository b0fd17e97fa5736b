import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { it } from "node:test";
import {
  confirm,
  eventually,
  expectAccessibleAndFits,
  expectAll,
  expectList,
  expectText,
  press,
  suite,
} from "./browser.js";
import { consoleOpener, expectOutcome, go } from "./console-pages.js";
import { score } from "./server.js";

const MARKUP = "<img src=x onerror=alert(1)>";
const PHONE = { viewport: { width: 360, height: 640 } };

const choose = (page, name, contents) =>
  page
    .getByLabel("Drop a file")
    .setInputFiles({ name, mimeType: "application/octet-stream", buffer: Buffer.from(contents) });
const expectPreview = (page, rows) => expectAll(page, ".preview tbody tr", rows);
const column = (page, heading) => page.getByRole("group", { name: "Columns" }).getByLabel(heading, { exact: true });
const answer = (page, name) => page.getByRole("button", { name }).first().press("Enter");
const totals = async (board) =>
  (await board.call("GET", "/entries?fresh=true")).entries.map((row) => `${row.name ?? row.player} ${row.score}`);

/** Waits for a question, and fails if the page names a parameter or a call. */
async function expectQuestion(page, text) {
  await page.locator(".reading").getByText(text).waitFor();
  assert.doesNotMatch((await page.locator("main").innerText()).replaceAll(MARKUP, ""), /\w=\w|\b(POST|DELETE)\b/);
}

async function download(page, label) {
  const [saved] = await Promise.all([page.waitForEvent("download"), press(page, label)]);
  return { name: saved.suggestedFilename(), contents: await readFile(await saved.path()) };
}

suite("the console's import and export", ({ server, open }) => {
  const openConsole = consoleOpener({ server, open });

  it("go from a race's file, as it was saved, to the big screen", async (t) => {
    const page = await openConsole(t, undefined, "new", PHONE);
    await page.getByRole("radio", { name: "From a file" }).check();
    const csv =
      "Herbstlauf\r\n\r\nPos;Runner;Club;Lauf\r\n1;Zoë Müller;TSV;19:05,2\r\n2;Ben;LG;21:40,0\r\n;Cy;LG;DNF\r\n;Di;LG;-\r\n";
    const dataTransfer = await page.evaluateHandle(
      (bytes) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([new Uint8Array(bytes)], "Autumn_run.csv"));
        return transfer;
      },
      [...Buffer.from(csv, "latin1")],
    );
    await page.locator(".drop").dispatchEvent("drop", { dataTransfer });
    await expectQuestion(page, "Which kind of language");
    await press(page, "Western European");
    await expectQuestion(page, "No heading says which column is the score");
    await press(page, "Use these columns");
    await page.getByText("Found 3 scores").waitFor();
    await press(page, "Create board");

    await expectPreview(page, ["1 Zoë Müller New 19:05.2", "2 Ben New 21:40.0"]);
    await expectList(page, "Left out", ["Line 7: it has no score."]);
    const tabRows = await page.locator(".sections a").evaluateAll((tabs) => new Set(tabs.map((a) => a.offsetTop)).size);
    assert.ok(tabRows <= 2, `the sections take ${tabRows} rows`);
    await expectAccessibleAndFits(page);
    assert.equal((await server.call("GET", "boards/autumn-run/entries")).total, 0);
    await press(page, "Import");
    await expectOutcome(page, "Imported 3 scores. Left out 1 row.");
    await press(page, "Make a link for the big screen");
    const link = await page.getByRole("link", { name: "Show on the big screen" }).evaluate(({ href }) => href);
    const screen = await open(t, link);
    await expectText(screen, "h1", "Autumn run");
    await expectAll(screen, "tbody .score", ["19:05.2", "21:40.0", "–"]); // The runner who did not finish is unranked.
  });

  it("ask what is ambiguous, mark near matches, and forget the answers for the next file", async (t) => {
    const board = await server.board({ history: "all", decimals: 3 }, score("Zoë", 5));
    const page = await openConsole(t, board, "import");
    await choose(page, "a.csv", `Name,Points,Bonus\nZoe,"1,234",7\n${MARKUP},2,8\n`);
    await expectQuestion(page, '"1,234" could be 1234 or 1.234');
    await press(page, "1,234 is 1.234");
    await expectPreview(page, ["1 Zoë 5.000", `2 ${MARKUP} New 2.000`, "3 Zoe New Like “Zoë” 1.234"]);
    await column(page, "Bonus").selectOption("Score");
    await expectPreview(page, [`1 ${MARKUP} New 8.000`, "2 Zoe New Like “Zoë” 7.000", "3 Zoë 5.000"]);
    assert.equal(await column(page, "Points").inputValue(), "");
    await column(page, "Name").selectOption("Not used");
    await expectQuestion(page, "Choose the column that has the names.");
    assert.equal(await page.getByRole("button", { name: "Import", exact: true }).count(), 0);

    await choose(page, "b.csv", 'Name,Points,Bonus\nAl,"1,234",7\n');
    await expectQuestion(page, "Which is it?");
    await choose(page, "c.csv", "Name,Points\nAl,1.23456\n");
    await expectQuestion(page, "Line 2: 1.23456 has more decimals than this board keeps");
    await choose(page, "d.csv", "Pos,Name,Points\n1,Al,68\n2,Bo,70\n");
    await expectQuestion(page, "a lower score wins");
    await answer(page, "Rank by the board’s order");
    await expectPreview(page, ["1 Bo New 70.000", "2 Al New 68.000", "3 Zoë 5.000"]);
    assert.deepEqual(await totals(board), ["Zoë 5"]);
  });

  it("point out ranks that differ, join names, and take members' numbers for what they are", async (t) => {
    const page = await openConsole(t, undefined, "new", PHONE);
    await page.getByRole("radio", { name: "From a file" }).check();
    await choose(page, "darts.csv", "Pos,ID,Name,Points\n1,7,Anna,3\n2,8,Bo Ng,3\n");
    await expectQuestion(page, "The file ranks line 2 ahead of line 3, but their scores are equal");
    await press(page, "Create board");
    await expectPreview(page, ["1 Anna New 3", "1 Bo Ng New 3"]);
    await expectQuestion(page, "The file ranks line 2 ahead of line 3");
    await press(page, "Import");
    await expectOutcome(page, "Imported 2 scores.");

    await choose(page, "week 2.csv", "ID,Player,Points\n7,Anna,3\n8,Bo Ng,1\n9,anna,2\n");
    await answer(page, "These ids number the players");
    await expectPreview(page, ["1 Anna 6", "2 Bo Ng 4", "3 anna New Like “Anna” 2"]);
    await press(page, "Join the same names");
    await expectPreview(page, ["1 Anna 8", "2 Bo Ng 4"]);
    await press(page, "Import");
    await expectOutcome(page, "Imported 3 scores.");
  });

  it("take tie-breaks in the board's order, point out unused dates, and name no setting in a refusal", async (t) => {
    const tiebreak = [
      { name: "Wins", order: "desc" },
      { name: "Fouls", order: "asc" },
    ];
    const windows = [{ name: "all" }, { name: "monthly", every: "month" }];
    const board = await server.board({ tiebreak, windows, bounds: { max: 100 } });
    const page = await openConsole(t, board, "import");
    await choose(page, "a.csv", "Name,Score\nAl,500\n");
    await expectQuestion(page, "Line 2: A score of 500 is above this board’s limit of 100.");
    await choose(page, "a.csv", "Name,Points\nMo,7\nKit,9\nTotal,17\n");
    await expectQuestion(page, "Line 4 is labelled as a total, but counts as a player");
    await choose(page, "a.csv", "Name,Points\nMo,7\nKit,9\nGrand Total,17\n");
    await expectQuestion(page, "if it is a player, set its column to “Player’s id or number”");
    await choose(page, "a.csv", "Name,Points\nMo,7\nKit,9\nTotal North,16\nAl,2\n");
    await expectQuestion(page, "their total or a player; remove the row, or if it is a player, set its column to");
    await choose(page, "a.csv", "Pos,Name,Points\n1,Mo,9\n2,Kit,8\n3,Al,7\n4,Bo,6\n5,Cy,5\n6,Di,50\n");
    await expectQuestion(page, "Line 7: This row would beat line 2");
    await choose(page, "a.csv", "Name,Points\nMo,1:10\n");
    await expectQuestion(page, "If these are times");
    await press(page, "Use these columns");
    await expectPreview(page, ["1 Mo New Wins 0 · Fouls 0 70"]);
    await choose(page, "b.csv", "Team,Day,F,W,Points\nAlba,14/3/2020,1,2,6\nBora,15/3/2020,9,3,6\n");
    await expectQuestion(page, "set “Day” to Date");
    await column(page, "F").selectOption("Tie-break: Fouls");
    await expectQuestion(page, "Choose the column for “Tie-break: Wins” too.");
    await column(page, "W").selectOption("Tie-break: Wins");
    await expectPreview(page, ["1 Bora New Wins 3 · Fouls 9 6", "2 Alba New Wins 2 · Fouls 1 6"]);
    await column(page, "Day").selectOption("Date");
    await press(page, "Import");
    await expectOutcome(page, "Imported 2 scores.");
    assert.equal((await board.call("GET", "/entries?window=monthly&period=2020-03&fresh=true")).total, 2);
  });

  it("replace a corrected file, count a second night on request, and undo", async (t) => {
    const board = await server.board({ history: "all" });
    const page = await openConsole(t, board, "import");
    async function importAs(name, csv, question, reply, want) {
      await choose(page, name, csv);
      if (question) await expectQuestion(page, question).then(() => answer(page, reply));
      await press(page, "Import");
      await expectOutcome(page, "Imported 2 scores.");
      assert.deepEqual(await totals(board), want);
    }
    const fixed = "Name,Score\nAnn,3\nBo,2\n";
    await importAs("night.csv", "Name,Score\nAnn,30\nBo,2\n", "", "", ["Ann 30", "Bo 2"]);
    await importAs("night.csv", fixed, "Does this one replace it?", "Replace the import", ["Ann 3", "Bo 2"]);
    await importAs("night 2.csv", fixed, "has not been counted again", "Count them", ["Ann 6", "Bo 4"]);
    await importAs("night 3.csv", "Name;Score\nBo;2\nAnn;3\n", "exactly these scores", "Count them", ["Ann 9", "Bo 6"]);
    await expectAll(page, "[aria-label='Past imports'] bdi", ["night 3.csv", "night 2.csv", "night.csv"]);
    await press(page, "Undo night 2.csv");
    await confirm(page, "Undo");
    await expectOutcome(page, "Undone: 2 scores taken back.");
    assert.deepEqual(await totals(board), ["Ann 6", "Bo 4"]);
  });

  it("never show as a success what was not counted, and say what a plain board cannot do", async (t) => {
    const board = await server.board({});
    const page = await openConsole(t, board, "import");
    const csv = "Name,Score\nAnn,3\n";
    await choose(page, "s.csv", csv);
    await expectPreview(page, ["1 Ann New 3"]);
    // The same file goes in from elsewhere, between the preview and the import.
    const headers = { Authorization: `Bearer ${server.adminKey}` };
    await fetch(`${server.url}/v1/boards/${board.name}/import?filename=s.csv`, { method: "POST", headers, body: csv });
    await press(page, "Import");
    await expectText(page, ".outcome[data-kind=warning]", "Nothing was imported. 1 score had counted already.");

    await choose(page, "s.csv", "Name,Score\nAnn,4\n");
    await expectQuestion(page, "it cannot replace just that import");
    await answer(page, "only scores");
    await press(page, "Import");
    await confirm(page, "Replace");
    await expectOutcome(page, "Imported 1 score.");
    assert.deepEqual(await totals(board), ["Ann 4"]);
    assert.equal(await page.getByRole("button", { name: "Undo" }).count(), 0);

    // A real server leaves a row out only when a live score comes between the check and that row.
    const refusal = "line 3: a score of 500 is above the board's bounds.max, 100";
    const report = { rows: 2, applied: 1, refused: 1, refusal, skipped: { count: 0 } };
    await page.route(/progress=true/, (route) => route.fulfill({ body: `${JSON.stringify(report)}\n` }));
    await choose(page, "t.csv", "Name,Score\nAnn,1\nBo,2\n");
    await press(page, "Import");
    await expectText(
      page,
      ".outcome[data-kind=failed]",
      "Imported 1 score. The board refused 1. Line 3: A score of 500 is above this board’s limit of 100.",
    );
    await go(page, "Scores");
    await page.getByText("it cannot list, edit or strike them").waitFor();
    await go(page, "Export");
    await page.getByText("it has no such backup").waitFor();
  });

  it("bring back from a workbook and from a backup what the page says", async (t) => {
    const scores = [score("ann", 3, { segments: ["eu"] }), score("ann", 4), score("bo", 2, { segments: ["us"] })];
    const [board, copy] = await Promise.all([
      server.board({ history: "all" }, ...scores),
      server.board({ history: "all" }),
    ]);
    // Some browsers read a download's link well after the click.
    const prepare = (page) => page.addInitScript(() => (URL.revokeObjectURL = () => (window.revoked = true)));
    const page = await openConsole(t, board, "export", { prepare });
    const workbook = await download(page, "Download Excel");
    const backup = await download(page, "Download backup");
    await page.getByLabel("Segment").selectOption("us");
    const segment = await download(page, "Download CSV");
    assert.deepEqual(
      [workbook, backup, segment].map(({ name }) => name.slice(board.name.length)),
      [".xlsx", "-scores.csv", "-us.csv"],
    );
    assert.match(`${segment.contents}`, /^1,bo,2,/m);
    assert.equal(await page.evaluate(() => window.revoked), undefined);

    await page.goto(`${server.url}/console#/${copy.name}/import`);
    const kept = async () => (await copy.call("GET", "/scores")).scores.map((entry) => entry.score).sort();
    await choose(page, workbook.name, workbook.contents);
    await press(page, "Import");
    await eventually(kept, [2, 7]);
    await expectOutcome(page, "Imported 2 scores.");
    await choose(page, backup.name, backup.contents);
    await expectQuestion(page, "This is a backup of a whole board");
    await answer(page, "only scores");
    await press(page, "Import");
    await confirm(page, "Replace");
    await eventually(kept, [2, 3, 4]);
  });
});
