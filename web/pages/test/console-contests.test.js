import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { it } from "node:test";
import { confirm, eventually, expectAccessibleAndFits, expectList, press, suite } from "./browser.js";
import { consoleOpener, expectOutcome, expectSettings, go, labelled, save, unfold } from "./console-pages.js";
import { score } from "./server.js";

const PHONE = { viewport: { width: 360, height: 640 } };

/** Runs a webhook's receiver for the length of test `t`. It answers with its `status`, and lists the `types` it took. */
async function startReceiver(t) {
  const receiver = { status: 500, types: [] };
  const site = createServer(async (request, response) => {
    const { type } = await new Response(ReadableStream.from(request)).json();
    if (receiver.status === 200) receiver.types.push(type);
    response.writeHead(receiver.status).end();
  });
  await once(site.listen(0, "127.0.0.1"), "listening");
  t.after(() => site.close().closeAllConnections());
  return Object.assign(receiver, { url: `http://127.0.0.1:${site.address().port}/events` });
}

suite("contests in the console", defineTests, ["--webhook-networks", "127.0.0.1"]);

function defineTests({ server, open }) {
  const openConsole = consoleOpener({ server, open });

  it("sets up a league, and prizes that follow its tiers", async (t) => {
    const board = await server.board({});
    const page = await openConsole(t, board, "settings", PHONE);
    const window = page.getByRole("group", { name: "Window" }).last();
    const prize = page.getByRole("group", { name: "Prize" }).last();
    await unfold(page, "League");
    await labelled(page, "Play in a league").check();
    await save(page, "A league needs a window of the kind “Fixed periods”. Add one first.");
    await press(page, "Add a window");
    await labelled(window, "Starts again every").fill("week");
    await labelled(window, "Final after").fill("1h");
    await save(page, "The league’s window “weekly” must be “Fixed periods”, with 0s or nothing in “Final after”.");
    await labelled(window, "Final after").fill("");
    await labelled(page, "Tiers").fill("Bronze\nBronze");
    await save(page, "Two tiers have the same name. Give each its own.");
    await labelled(page, "Tiers").fill("Bronze\nGold");

    await unfold(window, "Prizes");
    await press(window, "Add a prize");
    await save(page, "Give each prize a name, such as Gold medal.");
    await labelled(prize, "Prize’s name").fill("Cup");
    await labelled(prize, "To place").fill("3");
    await labelled(prize, "Only in the tier").selectOption("Gold");
    await press(window, "Add a prize");
    assert.equal(await labelled(prize, "From place").inputValue(), "4");
    await labelled(prize, "Prize’s name").fill("Badge");
    await labelled(prize, "Goes to").selectOption("percent");
    await labelled(prize, "Top percent").fill("12.5");
    await labelled(page, "Tiers").fill("Bronze\nDiamond");
    await labelled(window, "Periods to keep").fill("1");
    await save(page, "must be 2 or more, or empty.");
    await labelled(window, "Periods to keep").fill("");
    await save(page);
    await expectAccessibleAndFits(page);
    const weekly = { name: "weekly", title: "Weekly", every: "week", grace: "0s" };
    const badge = { name: "Badge", top_percent: 12.5 };
    await expectSettings(server, board.name, {
      league: { window: "weekly", tiers: ["Bronze", "Diamond"], size: 30, promote: 7, demote: 5 },
      windows: [{ name: "all" }, { ...weekly, prizes: [{ name: "Cup", ranks: [1, 3], tier: "Diamond" }, badge] }],
    });

    await labelled(page, "Play in a league").uncheck();
    await press(page, "Save settings");
    await confirm(page, "End it");
    await expectOutcome(page, "A prize of the window “weekly” is for a tier that is gone. Choose another, or “Any tier”.");
    await press(prize, "Remove prize");
    await press(prize, "Remove prize");
    await press(page, "Save settings");
    await confirm(page, "End it");
    await expectOutcome(page, "Saved.");
    await expectSettings(server, board.name, { league: undefined, windows: [{ name: "all" }, weekly] });
  });

  it("ends a contest, and shows its results and claims", async (t) => {
    const prizes = [{ name: "Cup", ranks: [1, 3] }];
    const windows = [
      { name: "all", prizes },
      { name: "month", every: "month" },
    ];
    const scores = [score("ann", 9), score("bo", 5), score("cy", 5), score("di", 1)];
    const board = await server.board({ windows }, ...scores.map((one) => ({ ...one, at: "2024-03-05T00:00:00Z" })));
    // This device's clock is ahead of the server's.
    const prepare = (page) => page.clock.setSystemTime(Date.now() + 3_600_000);
    const page = await openConsole(t, board, "results", { ...PHONE, prepare });
    await press(page, "End the contest now");
    await confirm(page, "End it");
    await expectOutcome(page, "The results are recorded.");
    await press(page, "Mark claimed: ann");
    await confirm(page, "Mark claimed");
    await expectOutcome(page, "Marked as claimed.");
    await board.call("POST", "/players/cy/claims", { window: "all", id: "theirs" });
    await press(page, "Mark claimed: cy");
    await confirm(page, "Mark claimed");
    await expectOutcome(page, "It had been claimed already.");

    await labelled(page, "Window").selectOption("month");
    await page.getByText("It ended on Apr 1, 2024, 12:00 AM, and still takes late scores.").waitFor();
    await press(page, "Make it final now");
    await confirm(page, "End it");
    await expectList(page, "Results", ["1 ann 9", "2 bo 5", "2 cy 5", "4 di 1"]);
    await labelled(page, "Period").selectOption({ index: 0 });
    await page.getByText("It has no results until it ends").waitFor();
    assert.equal(await page.getByRole("button", { name: "Make it final now" }).count(), 0);

    await board.call("PATCH", "/players/bo", { hidden: true });
    await labelled(page, "Window").selectOption("all");
    const rows = ["1 ann Prize: Cup 9 Claimed", "2 Name not shown Prize: Cup 5", "2 cy Prize: Cup 5 Claimed", "4 di 1"];
    await expectList(page, "Results", rows);
    await expectAccessibleAndFits(page);
  });

  it("ranks teams, puts a player in one, and shows their results", async (t) => {
    const board = await server.board({}, score("ann", 1));
    const page = await openConsole(t, board, "settings");
    await unfold(page, "Teams");
    await labelled(page, "A team’s score is").selectOption("average");
    await labelled(page, "Members who count").fill("5");
    await save(page);
    await expectSettings(server, board.name, { teams: { operator: "average", best: 5 } });

    await go(page, "Players");
    for (const [shown, typed, outcome] of [
      ["", "Otters", "Now in Otters."],
      ["Otters", "", "Now in no team."],
    ]) {
      await press(page, "Manage ann");
      assert.equal(await labelled(page, "Team").inputValue(), shown);
      await labelled(page, "Team").fill(typed);
      await press(page, "Set team");
      await expectOutcome(page, outcome);
      await board.post(score("ann", 10));
    }
    await go(page, "Results");
    await press(page, "End the contest now");
    await confirm(page, "End it");
    await expectList(page, "Results", ["1 ann 21"]);
    await labelled(page, "Ranking of").selectOption("teams");
    await expectList(page, "Results", ["1 Otters 10"]);
  });

  it("adds, watches, tests, changes and removes a webhook", async (t) => {
    const [board, receiver] = await Promise.all([server.board({}), startReceiver(t)]);
    const page = await openConsole(t, board, "webhooks", PHONE);
    const item = page.getByRole("listitem", { name: "push" });
    const readSecret = async () => {
      const secret = await labelled(page, "Secret").inputValue();
      await press(page, "Done");
      return secret;
    };
    await press(page, "Add a webhook");
    await labelled(page, "Name").fill("push");
    await labelled(page, "Address").fill(receiver.url.replace("//", "//me:secret@"));
    await press(page, "Add");
    await expectOutcome(page, "The address must have no user or password; a receiver checks the signature instead.");
    await labelled(page, "Address").fill(receiver.url);
    await press(page, "Add");
    const secret = await readSecret();
    assert.match(secret, /^whsec_/);
    await eventually(async () => (await page.content()).includes(secret), false);
    await press(page, "Add a webhook");
    await labelled(page, "Name").fill("push");
    await labelled(page, "Address").fill(receiver.url);
    await press(page, "Add");
    await page.getByText("There is a webhook called push already.").waitFor();

    await page.keyboard.press("Escape");
    await page.locator(".warning", { hasText: "No changes of rank are sent" }).getByRole("link").press("Enter");
    await unfold(page, "Changes of rank");
    await labelled(page, "Places to announce").fill("3");
    await save(page);
    await board.post(score("ann", 1));
    await go(page, "Webhooks");
    await item.getByText("Failing · 1 event waiting").waitFor();
    await item.getByText(/^Last error, .*: the receiver answered 500\.$/).waitFor();
    await press(item, "Send a test");
    await expectOutcome(page, "The test failed: the receiver answered 500.");
    await expectAccessibleAndFits(page);

    receiver.status = 200;
    await press(item, "Change");
    await labelled(page, "Make a new secret").check();
    await press(page, "Save");
    assert.notEqual(await readSecret(), secret);
    await item.getByText("Nothing waiting · Last delivered").waitFor();
    await press(item, "Send a test");
    await item.getByText("Your server took the test.").waitFor();
    assert.deepEqual(receiver.types, ["rank.changed", "webhook.test"]);

    await press(item, "Remove");
    await confirm(page, "Remove");
    await expectOutcome(page, "Removed.");
    assert.deepEqual(await board.call("GET", "/webhooks"), { webhooks: [] });
  });
}
