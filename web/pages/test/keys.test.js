import assert from "node:assert/strict";
import { it } from "node:test";
import {
  confirm,
  eventually,
  expectAccessibleAndFits,
  expectNotice,
  expectRows,
  expectText,
  press,
  suite,
} from "./browser.js";
import { consoleOpener, expectOutcome, go, labelled } from "./console-pages.js";
import { hostPage, score } from "./server.js";

const PHONE = { viewport: { width: 360, height: 640 } };

/** Waits until the items of a list read as `want`, but for the time at the end of each. */
function expectUndated(page, label, want) {
  const items = page.getByRole("list", { name: label, exact: true }).locator(".grow");
  const undated = (text) => text.replace(/ · [^·]*\d:\d\d[^·]*$/, "").replace(/\s+/g, " ");
  return eventually(async () => (await items.allInnerTexts()).map(undated), want);
}

async function makeLink(page, kind, name) {
  await press(page, kind);
  await labelled(page, "Name").fill(name);
  await press(page, "Make the link");
  const link = await labelled(page, "The link").inputValue();
  await press(page, "Close");
  return link;
}

async function withdraw(page, name) {
  await press(page, `Withdraw ${name}`);
  await confirm(page, "Withdraw");
  await expectOutcome(page, `Withdrew ${name}.`);
}

suite("keys, links and the audit log", ({ server, open }) => {
  const openConsole = consoleOpener({ server, open });

  it("let a scorekeeper enter and undo scores, until the link is withdrawn", async (t) => {
    const scores = [score("m1", 30, { name: "Zoë Smith" }), score("m2", 20, { name: "Bo" })];
    const board = await server.board({ history: "all", public: false }, ...scores);
    await board.call("PATCH", "/players/m2", { hidden: true });
    await board.call("PATCH", "/players/m3", { hidden: true });
    await board.post(score("m3", 1, { name: "Cy" }));
    const admin = await openConsole(t, board, "keys", PHONE);
    const link = await makeLink(admin, "Link for a scorekeeper", "gate-1");
    const [page, key] = link.split("#key=");
    assert.equal(page, `${board.page}/score`);

    const urls = [];
    const prepare = (opened) => opened.on("request", (request) => urls.push(request.url().split("#")[0]));
    const keeper = await open(t, link, { ...PHONE, serviceWorkers: "block", prepare });
    await keeper.getByRole("heading", { name: "Entries" }).waitFor();
    assert.equal(keeper.url(), page);
    await keeper.reload();
    for (const [typed, choice] of [
      ["bo", "Bo · hidden"],
      ["m3", "Add “m3” as a new player"],
    ]) {
      await labelled(keeper, "Player").fill(typed);
      await keeper.getByRole("button", { name: choice }).press("Enter");
      await labelled(keeper, "Score").fill("5");
      await press(keeper, "Save score");
    }
    const states = () => keeper.locator(".entries strong").allInnerTexts();
    await eventually(states, ["Counted", "Counted"]);
    await press(keeper.locator(".entries li").first(), "Undo");
    await confirm(keeper, "Undo");
    await eventually(states, ["Undone", "Counted"]);
    const [newest] = (await board.call("GET", "/scores")).scores;
    assert.deepEqual([newest.player, newest.key], ["m2", "gate-1"]);
    assert.equal((await board.call("PATCH", "/players/m3", {})).name, "Cy");
    assert.ok(!urls.some((url) => url.includes(key)));

    await admin.reload();
    await expectUndated(admin, "Keys", [`gate-1 Read, Post · ${board.name}`]);
    await expectAccessibleAndFits(admin);
    await withdraw(admin, "gate-1");
    await keeper.reload();
    await labelled(keeper, "Key").waitFor(); // The page reloads once more when its key is refused.
    await expectText(keeper, ".warning", "This link no longer works. Ask whoever sent it for a new one.");
    await go(admin, "Audit");
    const byAdmin = ["Hid m3", "Hid m2", "Saved the settings"].map((change) => `${change} By the admin key`);
    await expectUndated(admin, "Changes", ["Struck a score of m3 By gate-1", ...byAdmin]);
    await expectAccessibleAndFits(admin);
  });

  it("let a host run the quiz of a private board, with no call forbidden", async (t) => {
    const board = await server.board({ guests: true, public: false, history: "all" }, score("ann", 1));
    await board.call("PUT", "/questions/q1", { prompt: "Even?", choices: ["1", "2"], answer: 1, hosted: true });
    const link = await makeLink(await openConsole(t, board, "keys"), "Link for a quiz’s host", "teacher");
    const refused = [];
    const prepare = (page) => page.on("response", (reply) => reply.status() === 403 && refused.push(reply.url()));
    const host = await open(t, link, { prepare });
    await host.getByRole("button", { name: /^(Start|Open)/ }).first().press("Enter");
    await eventually(async () => (await board.call("GET", "/questions")).questions[0].state, "open");
    for (const section of ["Lobby", "Results", "Players", "Questions"]) {
      await go(host, section);
      await host.getByRole("heading", { level: 2 }).first().waitFor();
    }
    await host.getByText("Even?").last().waitFor();
    assert.ok(await host.getByRole("button", { name: "Copy to another board" }).isHidden());
    assert.deepEqual(refused, []);
  });

  it("make a key for a program, and end an embed with its key", async (t) => {
    const board = await server.board({ public: false }, score("ann", 1));
    const page = await openConsole(t, board, "embed");
    await press(page, "Make the code");
    await labelled(page, "Embed code").waitFor();
    const site = await open(t, await hostPage(t, server, await labelled(page, "Embed code").inputValue()));
    await expectRows(site, ["1 ann 1"]);
    const [name] = /embed-\S+/.exec(await page.getByText("Whoever has the code").innerText());

    await go(page, "All boards");
    await page.getByRole("heading", { name: "Boards" }).waitFor();
    await go(page, "Keys");
    await withdraw(page, name);
    await expectNotice(site, "This board is private");

    await press(page, "New key");
    await labelled(page, "Name").fill("crm");
    await labelled(page, "Boards").fill("sales-*, cup");
    await press(page, "Make the key");
    assert.match(await labelled(page, "The key").inputValue(), /^rck_\w+$/);
    await expectAccessibleAndFits(page);
    const crm = (await server.call("GET", "keys")).keys.find((key) => key.name === "crm");
    assert.deepEqual([crm.boards, crm.may], [["sales-*", "cup"], ["post"]]);
  });
});
