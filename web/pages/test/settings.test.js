import assert from "node:assert/strict";
import { it } from "node:test";
import { confirm, eventually, expectAccessibleAndFits, expectList, expectText, press, suite } from "./browser.js";
import { consoleOpener, expectOutcome, expectSettings, go, labelled, save, unfold } from "./console-pages.js";
import { score } from "./server.js";

const PHONE = { viewport: { width: 360, height: 640 } };

const lastWindow = (page) => page.getByRole("group", { name: "Window" }).last();

suite("a board's settings in the console", ({ server, open }) => {
  const openConsole = consoleOpener({ server, open });

  it("start from a choice of what the board is for", async (t) => {
    const page = await openConsole(t, undefined, "new", PHONE);
    async function create(choice, title, prepare) {
      await page.evaluate(() => (location.hash = "new"));
      await labelled(page, "Title").fill(title);
      await page.getByRole("radio", { name: choice }).check();
      await prepare?.();
      await press(page, "Create board");
      await page.getByRole("heading", { name: title, level: 1 }).waitFor();
    }

    await create("Race", "Café 5 km", async () => {
      assert.equal(await labelled(page, "Who leads").isVisible(), false);
      await expectAccessibleAndFits(page);
    });
    await expectSettings(server, "cafe-5-km", {
      order: "asc",
      operator: "best",
      format: { kind: "time" },
      history: "all",
    });
    await create("Ladder", "Chess");
    await expectSettings(server, "chess", { elo: { start: 1500, k: 32 }, history: "all" });
    await create("Sales", "Deals");
    await expectSettings(server, "deals", { decimals: 2, history: "all" });
    await create("Points", "Chess", async () => {
      await press(page, "Create board");
      await expectOutcome(page, "There is a board called chess already. Choose another name.");
      await labelled(page, "Name").fill("songs");
      await unfold(page, "More settings");
      await unfold(page, "votes");
      await labelled(page, "Players may vote").check();
    });
    await expectSettings(server, "songs", { votes: true, history: 20 });
    await create("Quiz", "Pub night");
    await page.waitForURL("**/b/pub-night/host#questions");
    await expectSettings(server, "pub-night", { public: true, guests: true, tiebreak: "asc", history: "all" });
  });

  it("suggest a window's name and title, and remove a window that was just saved", async (t) => {
    const board = await server.board({});
    const page = await openConsole(t, board, "settings");
    const window = lastWindow(page);
    const names = () => Promise.all(["Window’s name", "Shown as"].map((label) => labelled(window, label).inputValue()));
    await press(page, "Add a window");
    await labelled(window, "Starts again every").fill("month");
    assert.deepEqual(await names(), ["monthly", "Monthly"]);
    await press(page, "Add a window");
    await labelled(window, "Starts again every").fill("month");
    assert.deepEqual(await names(), ["monthly-2", "Monthly"]);
    await labelled(window, "Kind").selectOption("Sliding");
    assert.deepEqual(await names(), ["recent", "Last 24 hours"]);
    await labelled(window, "Shown as").fill("Hot");
    await labelled(window, "Covers the last").fill("soon");
    await labelled(window, "Kind").selectOption("Decaying");
    assert.deepEqual(await names(), ["trend", "Hot"]);
    await save(page);

    await board.post(score("ann", 1));
    await press(window, "Remove");
    await confirm(page, "Remove");
    await eventually(names, ["monthly", "Monthly"]);
    await save(page);
    await expectSettings(server, board.name, {
      windows: [{ name: "all" }, { name: "monthly", title: "Monthly", every: "month" }],
    });
  });

  it("never undo what was done elsewhere", async (t) => {
    const board = await server.board({});
    const page = await openConsole(t, board, "settings");
    await press(page, "Add a window");
    const windows = [{ name: "all" }, { name: "theirs", last: "1h" }];
    await board.call("PUT", "", { windows });
    await save(page, "Nothing was saved: someone else has changed “Windows” since you opened this page.");
    await press(page, "Drop my changes and load theirs");
    assert.equal(await labelled(lastWindow(page), "Window’s name").inputValue(), "theirs");

    // Another change comes between the page's check and its write.
    await labelled(page, "Title").fill("Mine");
    let raced = false;
    await page.route(`**/boards/${board.name}`, async (route) => {
      if (route.request().method() === "PUT" && !raced) raced = await board.call("PUT", "", { rate: 5 });
      await route.continue();
    });
    await save(page, "Nothing was saved: someone else changed the board just now. Save again.");
    await save(page);
    await expectSettings(server, board.name, { windows, title: "Mine", rate: 5 });

    await board.call("DELETE", "");
    await save(page, "This board is gone. Someone has deleted it, or the address is wrong.");
    await assert.rejects(board.call("GET", ""), /board_not_found/);
  });

  it("say that guests can read a private board, and ask before edits are lost", async (t) => {
    const board = await server.board({ public: false });
    const page = await openConsole(t, board, "settings");
    await page.getByLabel("Anyone may join").check();
    await page.getByText("This board is not private while anyone may join").waitFor();
    await go(page, "Charts");
    await confirm(page, "Cancel");
    await page.waitForURL(/settings$/);
    await save(page);
    await expectText(page, ".facts", `${board.name} · Open to anyone who joins · Highest total leads`);

    await go(page, "Players"); // Nothing is unsaved, so nothing is asked.
    await page.getByRole("search").waitFor();
    await go(page, "Settings");
    await labelled(page, "Title").fill("Lost");
    assert.equal(await page.evaluate(() => dispatchEvent(new Event("beforeunload", { cancelable: true }))), false);
    await page.goBack();
    await confirm(page, "Leave");
    await page.getByRole("search").waitFor();
  });

  it("set the rules that count scores, whose results the list of players shows", async (t) => {
    const board = await server.board({ windows: [{ name: "all" }, { name: "hot", last: "1h" }] });
    const page = await openConsole(t, board, "settings");
    await labelled(page, "A player’s scores").selectOption("average");
    await labelled(page, "Count only the best").fill("2");
    await labelled(page, "Scores needed for a rank").fill("2");
    await save(page, "“Take their average” needs “Keep every score” to be on.");
    await unfold(page, "Kept scores");
    await labelled(page, "Keep every score").check();
    await save(page, "With “Take their average”, the window “hot” must be “All time” or “Fixed periods”.");
    await press(lastWindow(page), "Remove");
    await confirm(page, "Remove");
    await eventually(() => labelled(page, "Kind").count(), 1);
    await save(page);

    await board.post(score("ann", 10), score("ann", 20), score("ann", 2), score("bo", 7), {
      player: "cy",
      status: "DNF",
    });
    await go(page, "Players");
    await expectList(page, "Players", ["1 ann Played 3 15 Manage"]);
    await expectList(page, "Unranked players", ["– bo Played 1 7 Manage", "– cy DNF Manage"]);
    await press(page, "Manage cy");
    await page.getByRole("list", { name: "History" }).getByText("DNF").waitFor();
    assert.equal(await page.getByLabel("Score in").count(), 0);
    await expectAccessibleAndFits(page);
  });

  it("say when a board is being ranked again, and show its new standings afterwards", async (t) => {
    const board = await server.board({}, score("ann", 1));
    // A real board this small is ranked again too quickly to watch.
    const settling = { ...(await board.call("GET", "")), settling: true };
    const prepare = (page) => page.route(`**/boards/${board.name}`, (route) => route.fulfill({ json: settling }));
    const page = await openConsole(t, board, "players", { prepare });
    await page.getByText("The board is being ranked again").waitFor();
    await expectList(page, "Players", ["1 ann 1 Manage"]);
    await board.post(score("bo", 2));
    await page.unrouteAll();
    await expectList(page, "Players", ["1 bo 2 Manage", "2 ann 1 Manage"]);
    await page.getByText("The board is being ranked again").waitFor({ state: "detached" });
  });

  it("take every number in the reader's locale, and keep its digits", async (t) => {
    const board = await server.board({ decimals: 2, events: { win: 1500.5 } });
    const page = await openConsole(t, board, "settings", { ...PHONE, locale: "de-DE" });
    assert.equal(await labelled(page, "Events").inputValue(), "win = 1.500,5");
    await labelled(page, "Events").fill("win = 2.100\ndraw = 0,5");
    await labelled(page, "Writes a minute").fill("6.000");
    await labelled(page, "Highest allowed").fill("90.071.992.547.409,91");
    await unfold(page, "Matches");
    await page.getByLabel("A place in a match").selectOption("places");
    await labelled(page, "Points for each place").fill("1.000; 12,5, 3 1");
    await unfold(page, "Tie-breaks");
    await press(page, "Add a tie-break");
    await labelled(page, "Called").fill("Time");
    await labelled(page, "Of two values").selectOption("asc");
    await labelled(page, "Its decimals").fill("7");
    await save(page, "“Its decimals” takes a whole number from 0 to 6.");
    await labelled(page, "Its decimals").fill("2");
    await press(page, "Add a tie-break");
    await labelled(page, "Called").last().fill("Wins");
    await press(page, "Move up");
    await save(page);
    await expectAccessibleAndFits(page);
    await expectSettings(server, board.name, {
      events: { win: 2100, draw: 0.5 },
      rate: 6000,
      places: [1000, 12.5, 3, 1],
      tiebreak: [
        { name: "Wins", order: "desc" },
        { name: "Time", order: "asc", decimals: 2 },
      ],
    });

    await labelled(page, "Lowest allowed").fill("-1.000");
    await page.getByLabel("A place in a match").selectOption("elo");
    await labelled(page, "Who leads").selectOption("asc");
    await save(page, "Elo ratings need “Who leads” to be “The highest score”.");
    await labelled(page, "Who leads").selectOption("desc");
    await save(page);
    assert.equal(await labelled(page, "Highest allowed").inputValue(), "90.071.992.547.409,91");
    await expectSettings(server, board.name, { places: undefined, elo: { start: 1500, k: 32 } });
  });
});
