import assert from "node:assert/strict";
import { it } from "node:test";
import {
  confirm,
  eventually,
  expectAccessible,
  expectAccessibleAndFits,
  expectAll,
  expectList,
  expectText,
  press,
  suite,
  unlock,
} from "./browser.js";
import { choose, expectMessage, join, MARKUP, PHONE, PROJECTOR, readAll } from "./quiz-pages.js";
import { score, twoNodes } from "./server.js";

const expectNames = (page, want) => eventually(() => readAll(page, "tbody bdi"), want);

async function write(host, prompt, choices, right, seconds) {
  await press(host, "New question");
  await host.getByLabel("Question", { exact: true }).fill(prompt);
  for (const [letter, text] of Object.entries(choices)) await host.getByLabel(`Choice ${letter}`).fill(text);
  await host.getByLabel(`${right} is right`).press("Space");
  await host.getByLabel("Seconds to answer").fill(seconds);
  await press(host, "Save question");
  await host.locator(".question-list bdi", { hasText: prompt }).waitFor();
}

suite("the quiz pages", ({ server, open }) => {
  it("let a host and three phones play a whole quiz through two nodes", async (t) => {
    const [one, two] = await twoNodes(t);
    const host = await open(t, `${one.url}/b/class/host`, { ...PROJECTOR, api: one.url });
    await unlock(host, one.adminKey);
    await host.getByLabel("Title").fill("Year 5");
    await press(host, "Make the quiz");
    await write(host, "7 × 8?", { A: "54", C: "56" }, "C", "600");
    await write(host, "Capital of Peru?", { A: "Lima", B: "Quito", C: "La Paz" }, "A", "0");

    // Editing gives nothing away, and keeps the right answer.
    await press(host, "Edit question 1");
    await host.getByLabel("Question", { exact: true }).fill("Seven eights?");
    assert.equal(await host.locator("[type=radio]:visible, [type=radio]:checked").count(), 0);
    await expectAccessibleAndFits(host);
    await press(host, "Save question");
    await host.getByText("Seven eights?").first().waitFor();
    await host.getByRole("link", { name: "Present" }).press("Enter");
    await expectMessage(host, "Scan the code to join");
    await host.locator(".warning", { hasText: `--addr :${new URL(one.url).port} --public-url` }).waitFor();
    await eventually(() => host.getByAltText("QR code").evaluate((image) => image.naturalWidth > 0), true);
    assert.equal(await host.locator(".join-link a").getAttribute("href"), `${one.url}/b/class/play`);

    const phoneOn = async (node, name, options) => {
      const phone = await open(t, `${node.url}/b/class/play`, { ...PHONE, api: node.url, ...options });
      await join(phone, name);
      await expectMessage(phone, "You’re in");
      return phone;
    };
    const anHourFast = { prepare: (page) => page.clock.setSystemTime(Date.now() + 3_600_000) };
    const [ann, bo, markupPhone] = await Promise.all([
      phoneOn(one, "Ann"),
      phoneOn(two, "Bø", anHourFast),
      phoneOn(two, MARKUP),
    ]);

    await press(host, "Open question 1");
    await choose(ann, "56");
    await expectMessage(ann, "Answer sent");
    await eventually(async () => parseInt(await bo.locator("[role=timer]:visible").innerText()) > 400, true);
    await choose(bo, "56");
    await expectMessage(bo, "Answer sent");
    await bo.reload();
    await expectMessage(bo, "Answer sent");
    await expectText(bo, "[data-mark=chosen]", "B 56 Your answer");
    await bo.locator("#heading p", { hasText: /^Playing as Bø #\w{4}$/ }).waitFor();
    await choose(markupPhone, "54");
    await expectMessage(host, "3 answered");
    assert.deepEqual(await readAll(host, ".choice"), ["A\n54", "B\n56"], "the room sees no verdict and no split");

    await press(host, "Close the question");
    await expectMessage(bo, "Right!");
    await expectMessage(markupPhone, "Not this time");
    await expectText(markupPhone, "[data-mark=wrong].choice", "A 54 Your answer · ✗ Wrong 1");
    await expectText(host, "[data-mark=right]", "B 56 ✓ Right 2");
    await expectAll(bo, ".you :is(.badge, .gap, .amount)", ["2", "Behind on the tie-break", "10"]);
    await Promise.all([host, ann].map((page) => expectNames(page, ["Ann", "Bø", MARKUP])));
    assert.equal(await host.locator("img[src=x]").count(), 0);
    await Promise.all([host, markupPhone].map(expectAccessibleAndFits));

    await host.getByRole("link", { name: "Players" }).press("Enter");
    await press(host, (await markupPhone.locator("#heading p").innerText()).replace("Playing as", "Manage"));
    await host.getByLabel("Name", { exact: true }).fill("Cy");
    await press(host, "Rename");
    await expectNames(ann, ["Ann", "Bø", "Cy"]);
    await markupPhone.getByText(/^Playing as Cy #\w{4}$/).waitFor();
    await host.getByRole("link", { name: "Present" }).press("Enter");
    await press(host, "Open question 2");
    await Promise.all([choose(bo, "Lima"), choose(markupPhone, "Quito")]);
    await host.reload();
    await expectMessage(host, "2 answered");
    await press(host, "Close the question");
    await expectText(ann, ".quiz-message span", "You did not answer this one.");
    await expectAll(bo, ".you :is(.badge, .gap, .amount)", ["1", "In the lead", "20"]);
    await expectNames(host, ["Bø", "Ann", "Cy"]);
    await expectText(host, ".quiz-message span", "Question 2 of 2. That was the last one.");
    await press(host, "Show the podium");
    await expectMessage(host, "Final standings");
    assert.deepEqual(await readAll(host, ".podium bdi"), ["Bø", "Ann", "Cy"]);
    assert.match((await readAll(host, ".tiebreak")).join(), /^time,[\d:.]+( s)?,[\d:.]+( s)?,–$/i);
    await expectMessage(bo, "You came 1st of 3");
    await expectMessage(markupPhone, "You came 3rd of 3");
    await expectList(markupPhone, "Your answers", [
      "✗ Seven eights? You chose: 54 Right answer: 56",
      "✗ Capital of Peru? You chose: Quito Right answer: Lima",
    ]);
    await ann.reload();
    await expectMessage(ann, "You came 2nd of 3");
    await expectText(ann, ".quiz-message span", "1 of 1 answer right, for 10 points.");
    await Promise.all([host, ann].map(expectAccessible));
    const traces = await host.evaluate(() => [
      location.href,
      document.documentElement.outerHTML,
      JSON.stringify(localStorage),
    ]);
    assert.ok(!traces.join().includes(one.adminKey));

    await press(host, "Reset for the next class");
    await confirm(host, "Reset");
    await bo.getByLabel("Your name").waitFor();
    await expectText(host, ".quiz-message button", "Open question 1");
    await expectNames(host, []);
  });

  it("play self-paced questions by a link's token, and ask a guest with a rejected token to join again", async (t) => {
    const board = await server.board({ public: false, guests: true });
    await board.call("PUT", "/questions/a", {
      prompt: "2 + 2?",
      choices: ["3", "4"],
      answer: 1,
      points: 5,
      attempts: 2,
    });
    await board.call("PUT", "/questions/b", { prompt: "3 + 3?", choices: ["6", "7"], answer: 0 });
    const phone = await open(t, `${board.page}/play?token=${await board.token({ player: "zoë", name: "Zoë" })}`, PHONE);
    await expectMessage(phone, "2 questions for you");
    await press(phone, "Start");
    await choose(phone, "3");
    await expectText(phone, ".quiz-message span", "1 attempt left.");
    await choose(phone, "4");
    await expectText(phone, ".quiz-message span", "You win 5 points.");
    await phone.reload();
    await expectMessage(phone, "1 question for you");
    await press(phone, "Start");
    await choose(phone, "6");
    await expectAll(phone, ".you :is(.badge, .gap, .amount)", ["1", "In the lead", "6"]);
    await press(phone, "Finish");
    await expectMessage(phone, "All done");
    await expectText(phone, ".quiz-message span", "2 of 2 answers right, for 6 points.");
    await expectList(phone, "Your answers", ["✓ 2 + 2? You chose: 4", "✓ 3 + 3? You chose: 6"]);

    await phone.goto(`${board.page}/play`);
    await join(phone, "Guest");
    await board.call("DELETE", "");
    await board.call("PUT", "", { public: true, guests: true });
    await expectText(phone, ".join .note", "Your place in this quiz has run out. Join again to carry on.");
    await expectAccessibleAndFits(phone);

    await phone.goto(server.url);
    await phone.getByRole("link", { name: `Play ${board.name}` }).press("Enter");
    await join(phone, "Guest");
    await expectMessage(phone, "You’re in");
  });

  it("host a private board, whose countdown closes a question by itself", async (t) => {
    const board = await server.board({ public: false });
    await board.call("PUT", "/questions/a", {
      prompt: "Quick?",
      choices: ["Yes", "No"],
      answer: 0,
      hosted: true,
      seconds: 1,
    });
    const host = await open(t, `${board.page}/host#questions`, PHONE);
    await unlock(host, await board.token());
    await expectText(host, ".outcome", "That is not the admin key.");
    await unlock(host, `RANKCAST_ADMIN_KEY=${server.adminKey}`);
    await press(host, "Let guests join");
    await press(host, "Open question 1");
    await expectText(host, "[data-mark=right]", "A Yes ✓ Right 0");
    await host.getByRole("link", { name: "Questions" }).press("Enter");
    await expectList(host, "Questions", ["1 Quick? Asked · 1 point · 1 s Regrade Edit Delete"]);
    await press(host, "Delete question 1");
    await confirm(host, "Delete");
    await eventually(() => board.call("GET", "/questions"), { questions: [] });
    await press(host, "Lock");
    await host.getByLabel("Admin key").waitFor();
  });

  it("let the host regrade a question, and tell the player", async (t) => {
    const board = await server.board({ guests: true });
    await board.call("PUT", "/questions/a", { prompt: "Even?", choices: ["1", "2", MARKUP], answer: 0, hosted: true });
    await board.call("POST", "/questions/a/open");
    await board.call("POST", "/questions/a/answers", { player: "ann", choice: 2 });
    await board.call("POST", "/questions/a/close");
    const phone = await open(t, `${board.page}/play?token=${await board.token({ player: "ann" })}`, PHONE);
    await expectMessage(phone, "Not this time");

    const host = await open(t, `${board.page}/host#questions`, PHONE);
    await unlock(host, server.adminKey);
    await press(host, "Regrade question 1");
    for (const name of ["1", "2", MARKUP]) await host.getByRole("checkbox", { name, exact: true }).press("Space");
    await expectAccessibleAndFits(host);
    await press(host, "Move the points");
    await expectText(phone, ".quiz-message span", "You win 1 point.");
    assert.deepEqual(await readAll(phone, ".choice[data-mark=right] bdi"), ["2", MARKUP]);
  });

  it("tell the host and the player of scores that the board refused", async (t) => {
    const full = Number.MAX_SAFE_INTEGER;
    const board = await server.board({ guests: true }, score("ann", full), score("bo", full));
    await board.call("PUT", "/questions/a", { prompt: "More?", choices: ["Yes", "No"], answer: 0, hosted: true });
    await board.call("POST", "/questions/a/open");
    for (const player of ["ann", "bo", "cy"]) await board.call("POST", "/questions/a/answers", { player, choice: 0 });
    const host = await open(t, `${board.page}/host`, PROJECTOR);
    await unlock(host, server.adminKey);
    await expectText(host, ".quiz-message span", "Question 1 of 1");
    await press(host, "Close the question");
    const told = "Question 1 of 1. The board refused 2 scores. That was the last one.";
    await expectText(host, ".quiz-message span", told);
    await expectMessage(host, "3 answered");
    await host.reload();
    await expectText(host, ".quiz-message span", told);

    const phone = await open(t, `${board.page}/play?token=${await board.token({ player: "ann" })}`, PHONE);
    await expectText(phone, ".quiz-message span", "But the board could not take your points.");
    await phone.goto(`${board.page}/play?token=${await board.token({ player: "cy" })}`);
    await expectText(phone, ".quiz-message span", "You win 1 point.");
  });
});
