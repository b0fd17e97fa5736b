// What a teacher does before and after a lesson.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { it } from "node:test";
import { confirm, eventually, expectAccessibleAndFits, expectAll, expectText, press, suite, unlock } from "./browser.js";
import { ask, goTo, MARKUP, PHONE, PROJECTOR, readAll } from "./quiz-pages.js";

suite("a teacher's quiz", ({ server, open }) => {
  async function hostOf(t, board, section, options) {
    const host = await open(t, `${board.page}/host#${section}`, options);
    await unlock(host, server.adminKey);
    return host;
  }

  const questionsOf = async (name) => (await server.call("GET", `boards/${name}/questions`)).questions;
  const promptsOf = async (name) => (await questionsOf(name)).map(({ prompt }) => prompt);

  it("takes a pasted tab and half a point, and asks before a draft is lost", async (t) => {
    const board = await server.board({ guests: true, history: "all" }, { player: "ann", score: 3 });
    const host = await hostOf(t, board, "questions", { ...PROJECTOR, locale: "de-DE" });
    await press(host, "New question");
    await host.getByLabel("Question", { exact: true }).fill("Two\twords?\nSay.");
    await host.getByLabel("Choice A").fill("one\ttwo\t");
    await host.getByLabel("A is right").press("Space");
    await host.getByLabel("Points").fill("0,5");
    await press(host, "Save question");
    await expectText(host, "dialog .outcome", "A question needs at least two choices.");
    await host.getByLabel("Choice B").fill("three");

    await host.keyboard.press("Escape");
    await confirm(host, "Cancel");
    await press(host, "Close");
    await confirm(host, "Cancel");
    await press(host, "Save question");
    await expectText(host, ".question-list small", "Not asked yet · 0,5 points · 20 s");
    const [{ id, prompt, choices, points }] = await questionsOf(board.name);
    assert.deepEqual([prompt, choices, points], ["Two words?\nSay.", ["one two", "three"], 0.5]);

    await board.call("POST", `/questions/${id}/open`);
    await press(host, "Edit question 1");
    await host.getByLabel("Points").fill("2");
    await press(host, "Save question");
    await host.getByText("This question has been asked, so only its wording").waitFor();
    await host.keyboard.press("Escape");
    await confirm(host, "Discard");
    await eventually(() => host.locator("dialog").count(), 0);
  });

  it("is imported, put in order and copied", async (t) => {
    const board = await server.board({ guests: true });
    const host = await hostOf(t, board, "questions", PHONE);
    const file = "Question;A;B;Answer;Points\r\nCafé?;2;1;1;0,5\r\nTwo?;1;3;1;\r\nThree?;1;4;1;\r\n";
    await press(host, "Import from a spreadsheet");
    const upload = { name: "quiz.csv", mimeType: "text/csv", buffer: Buffer.from(file, "latin1") };
    await host.getByLabel("Excel or CSV file").setInputFiles({ ...upload, buffer: Buffer.from("Notes\r\n") });
    await host.getByText(/add one, or name another sheet\.$/).waitFor();
    await host.getByLabel("Excel or CSV file").setInputFiles(upload);
    await host.getByText("Which kind of language is it in?").waitFor();
    assert.ok(await host.getByLabel("Name of the sheet").isHidden());
    await host.getByLabel("The file’s language").selectOption("Western European");
    await host.getByLabel("The file gives a right answer as").waitFor();
    assert.doesNotMatch(await host.locator("dialog .outcome").innerText(), /=/);
    await host.getByLabel("The file gives a right answer as").selectOption("The choice itself");
    await expectText(host, "dialog li:first-child", "Café? 2 · ✓ 1 · 0.5 points");
    assert.deepEqual(await questionsOf(board.name), []);
    await expectAccessibleAndFits(host);
    await press(host, "Add 3 questions");
    await expectText(host, ".outcome", "Added 3 questions.");

    await press(host, "Move question 3 up");
    await host.keyboard.press("Enter");
    await expectAll(host, ".question-list bdi", ["Three?", "Café?", "Two?"]);
    await eventually(() => promptsOf(board.name), ["Three?", "Café?", "Two?"]);

    await press(host, "Copy to another board");
    await host.getByLabel("Board", { exact: true }).fill("next-class");
    await host.getByRole("checkbox", { name: "Two?" }).press("Space");
    await press(host, "Copy");
    await expectText(host, "dialog .outcome", "Copied 2 questions.");
    await press(host, "Copy");
    await expectText(host, "dialog .outcome", "Copied 0 questions. Left out 2 duplicates.");
    assert.deepEqual(await promptsOf("next-class"), ["Three?", "Café?"]);
  });

  it("shows who got what wrong, and exports it", async (t) => {
    const board = await server.board({ guests: true, tiebreak: "asc", history: "all" });
    await ask(board, "a", { prompt: MARKUP });
    await ask(board, "b", { hosted: false });
    const answer = (id, player, name, choice) => board.call("POST", `/questions/${id}/answers`, { player, name, choice });
    await board.call("POST", "/questions/a/open");
    await answer("a", "p1", "Zoë", 0);
    await answer("a", "p2", "=Al", 1);
    await board.call("POST", "/questions/a/close");
    await board.call("GET", "/questions/b?player=p2");
    await answer("b", "p2", "=Al", 0);

    const host = await hostOf(t, board, "results", PHONE);
    const grid = async () =>
      (await readAll(host, ".grid tbody tr")).map((row) => row.replace(/\s+/g, " ").replace(/[\d.]+ s/g, "T"));
    await eventually(grid, ["=Al 10 1 ✗ B T ✓ A T", "Zoë 10 1 ✓ A T –"]);
    await expectAll(host, ".splits > li", [
      `Q1 ${MARKUP} 2 answered · 50% right A Yes ✓ 1 B No 1 C Maybe 0`,
      "Q2 b? 1 answered · 100% right A Yes ✓ 1 B No 0 C Maybe 0",
    ]);
    await expectAccessibleAndFits(host);
    const [download] = await Promise.all([host.waitForEvent("download"), press(host, "Download CSV")]);
    assert.equal(download.suggestedFilename(), `${board.name}-results.csv`);
    assert.match(await readFile(await download.path(), "utf8"), /\n'=Al,10,1,1,0,No,Wrong,[\d.]+,Yes,Right,/);

    await goTo(host, "Players");
    await press(host, "Manage =Al");
    await expectAll(host, "[aria-label=History] bdi", ["Question 2: b?", `Question 1: ${MARKUP}`]);
    assert.doesNotMatch(await host.locator("dialog").innerText(), /question:/);

    await host.goto(board.page);
    await expectText(host, "th.tiebreak", "TIME");
  });
});
