import assert from "node:assert/strict";
import { it } from "node:test";
import { areAlike, hasWordStarting, nameKey } from "../static/assets/score/names.js";
import { confirm, eventually, expectAccessibleAndFits, expectAll, expectText, press, suite } from "./browser.js";
import { consoleOpener, go } from "./console-pages.js";
import { score, Server } from "./server.js";

const PHONE = { viewport: { width: 360, height: 640 }, hasTouch: true, isMobile: true };
const HOUR_MS = 3_600_000;

const labelled = (scope, label) => scope.getByLabel(label, { exact: true });
const expectStates = (page, want) => expectAll(page, ".entries strong", want);
const expectNewest = (page, want) => expectAll(page, ".entries li:first-child .line", want);
const expectRefusal = (page, want) => expectText(page, "form > .outcome:not(:empty)", want);
const kept = async (board) => (await board.call("GET", "/scores")).scores.reverse();

function expectTotals(board, want) {
  const read = async () => (await board.call("GET", "/entries?fresh=true")).entries;
  return eventually(async () => Object.fromEntries((await read()).map((row) => [row.player, row.score])), want);
}

/** Types a name, and presses the button that chooses it. */
async function pick(scope, typed, choice = typed) {
  await labelled(scope, "Player").fill(typed);
  await press(scope, choice);
}

const add = (scope, name) => pick(scope, name, `Add “${name}” as a new player`);

async function save(scope, points) {
  await labelled(scope, "Score").fill(points);
  await press(scope, "Save score");
}

async function undo(page, entry = page) {
  await press(entry, "Undo");
  await confirm(page, "Undo");
  await page.getByRole("alertdialog").waitFor({ state: "detached" });
}

/** Stands between a page and the API. A call goes through, unless `fault` is set and handles it. */
function network() {
  const link = { fault: undefined };
  link.prepare = (page) => page.context().route("**/v1/**", (route) => (link.fault ?? ((r) => r.continue()))(route));
  return link;
}

const down = (route) => route.abort();

/** Delivers each write, and loses its reply. */
async function losesReplies(route) {
  if (route.request().method() === "GET") return route.continue();
  await route.fetch();
  return route.abort();
}

it("names are compared as an import compares them, and slips are noticed", () => {
  const same = [
    ["Ann  Lee ", "ann lee"],
    ["Zoe\u0308", "ZOË"],
    ["Straße", "STRASSE"],
    ["Ａｎｎ\u200b", "ann"],
  ];
  for (const [a, b] of same) assert.equal(nameKey(a), nameKey(b));
  assert.notEqual(nameKey("Zoe"), nameKey("Zoë"));
  assert.notEqual(nameKey("Isık"), nameKey("Isik"));
  for (const other of ["Soren Lee", "Lee, Søren", "Søren Le", "Sørne Lee", "Søren-Lee", "Søren Lea"]) {
    assert.ok(areAlike("Søren Lee", other), other);
  }
  assert.ok(!areAlike("Søren Lee", "Søren Kim") && !areAlike("Al", "Ali"));
  assert.ok(hasWordStarting("Ann O’Smith", "smi") && !hasWordStarting("Joanna", "ann"));
});

suite("the scorekeeper's page", ({ server, open }) => {
  async function unlock(page, key = server.adminKey) {
    await labelled(page, "Key").fill(key);
    await page.keyboard.press("Enter");
  }

  async function openKeeper(t, board, options) {
    const page = await open(t, `${board.page}/score`, { ...PHONE, serviceWorkers: "block", ...options });
    await unlock(page);
    await page.getByRole("heading", { name: "Entries" }).waitFor();
    return page;
  }

  it("opens with a key, finds and adds players, shows the new rank, and undoes", async (t) => {
    const board = await server.board(
      { history: "all", public: false, events: { win: 3 } },
      score("m1", 30, { name: "Zoë Smith" }),
      score("m2", 20, { name: "<b>Bo</b>" }),
    );
    const urls = [];
    const prepare = (page) => page.on("request", (request) => urls.push(request.url()));
    const page = await open(t, `${board.page}/score`, { ...PHONE, serviceWorkers: "block", prepare });
    await unlock(page, await board.token());
    await expectRefusal(page, "That key cannot enter scores on this board.");
    await unlock(page);

    await pick(page, "<b>b", "<b>Bo</b>");
    await save(page, "15");
    await expectNewest(page, ["<b>Bo</b> Now 1st with 35, up from 2nd 15"]);
    await undo(page);
    await expectNewest(page, ["<b>Bo</b> Now 2nd with 20 15"]);
    await expectStates(page, ["Undone"]);

    await labelled(page, "Player").fill("Zoe  Smith");
    await expectText(page, ".warning", "There is already a player called Zoë Smith. Is it the same person?");
    await save(page, "1");
    await expectRefusal(page, "Type a name, then choose the player or add them.");
    await expectAccessibleAndFits(page);
    await press(page, "Add “Zoe Smith” as another player");
    await press(page, "Change the sign");
    await press(page, "Save score");

    await labelled(page, "Player").fill("ZOË SMITH");
    await labelled(page, "Event").selectOption("win");
    await labelled(page, "How many").fill("2");
    await press(page, "Save score");
    await expectTotals(board, { m1: 36, m2: 20, "Zoe Smith": -1 });
    assert.ok(!urls.some((url) => url.includes(server.adminKey)));

    // This stands for a reply that comes after Lock is pressed, and before the page has gone.
    await page.evaluate(() => {
      const roster = `rankcast.roster.${location.pathname.split("/").at(-2)}`;
      addEventListener("beforeunload", () => sessionStorage.setItem(roster, "[]"));
    });
    await press(page, "Lock");
    await labelled(page, "Key").waitFor();
    assert.equal(await page.evaluate(() => sessionStorage.length), 0);
  });

  it("takes a time from a number pad, tie-breaks, a status and a date", async (t) => {
    const tiebreak = [
      { name: "Faults", order: "asc" },
      { name: "Style", order: "desc", decimals: 1 },
    ];
    const board = await server.board({ history: "all", order: "asc", decimals: 2, format: { kind: "time" }, tiebreak });
    const page = await openKeeper(t, board, { locale: "de-DE", timezoneId: "Europe/Berlin" });
    await add(page, "Ann");
    assert.equal(await labelled(page, "Time").getAttribute("inputmode"), "decimal");
    await page.keyboard.type("1");
    await page.getByRole("button", { name: "Type a colon" }).tap();
    await page.keyboard.type("23,45");
    await labelled(page, "Style").fill("7,5");
    await page.locator("summary").tap();
    await labelled(page, "Date and time").fill("2024-07-01T19:30");
    await press(page, "Save score");
    await expectNewest(page, ["Ann Now 1st with 1:23,45 1:23,45"]);

    await add(page, "Bo");
    await press(page, "Save score");
    await expectRefusal(page, "Type the time, or choose a status.");
    await labelled(page, "Status").selectOption("DNF");
    await press(page, "Save score");
    await expectNewest(page, ["Bo Not ranked now DNF"]);
    const [ann, bo] = await kept(board);
    assert.deepEqual([ann.score, ann.tiebreak, bo.status], [83.45, [0, 7.5], "DNF"]);
    for (const { at } of [ann, bo]) assert.equal(Date.parse(at), Date.parse("2024-07-01T17:30Z"));
  });

  it("takes matches by result, by place and by score", async (t) => {
    const seat = (page, n) => page.getByRole("group", { name: `Player ${n}`, exact: true });
    const ladder = await server.board({ history: "all", elo: {} });
    // The console's link needs no second unlock.
    const page = await consoleOpener({ server, open })(t, ladder, "players", { ...PHONE, serviceWorkers: "block" });
    await go(page, "Enter scores");
    async function start(board) {
      if (board) await page.goto(`${board.page}/score#match`);
      await add(seat(page, 1), "Ann");
      await add(seat(page, 2), "Bo");
    }

    await start();
    await press(page, "Save match");
    await expectRefusal(page, "Choose the result.");
    await labelled(page, "Result").selectOption({ label: "Bo won" });
    await press(page, "Save match");
    await expectNewest(page, ["Ann Now 2nd with 1,484 Lost", "Bo Now 1st with 1,516 Won"]);
    await undo(page);
    await expectTotals(ladder, {});

    await start(await server.board({ places: [25, 18] }));
    await labelled(seat(page, 2), "Place").fill("1");
    await press(page, "Add a player to the match");
    await add(seat(page, 3), "ann");
    await press(page, "Save match");
    await expectRefusal(page, "Ann is in the match twice.");
    await add(seat(page, 3), "Cy");
    await labelled(seat(page, 3), "Status").selectOption("DQ");
    await press(page, "Save match");
    await expectNewest(page, ["Ann Now 1st with 25 1st", "Bo Now 1st with 25 1st", "Cy Not ranked now DQ"]);
    await page.getByText("so entries cannot be undone").waitFor();
    await expectAll(page, ".entries button", []);
    await expectAccessibleAndFits(page);

    const scored = await server.board({ bounds: { max: 9 } });
    await start(scored);
    await labelled(seat(page, 1), "Score").fill("3");
    await labelled(seat(page, 2), "Score").fill("10");
    await go(page, "One player");
    await confirm(page, "Cancel");
    await page.waitForURL(/#match$/);
    await press(page, "Save match");
    await expectText(page, ".entries p", "Bo: 10 is above this board’s limit of 9.");
    await press(page, "Fix");
    await labelled(seat(page.getByRole("dialog"), 2), "Score").fill("1");
    await press(page.getByRole("dialog"), "Save match");
    await expectTotals(scored, { Ann: 3, Bo: 1 });
    await add(seat(page, 1), "Cy");
    await go(page, "One player");
    await confirm(page, "Discard");
    await page.getByRole("button", { name: "Save score" }).waitFor();
  });

  it("keeps entries through an outage and a reload, with their times, even if the phone's clock is wrong", async (t) => {
    const board = await server.board({ history: "all", bounds: { max: 99 } }, score("m1", 1, { name: "Ann" }));
    const link = network();
    const page = await openKeeper(t, board, link);
    link.fault = down;
    // The phone is five hours fast, and the entries were made two hours ago.
    await page.clock.setSystemTime(Date.now() + 3 * HOUR_MS);
    for (const points of ["100", "5", "7"]) {
      await pick(page, "an", "Ann");
      await save(page, points);
    }
    await undo(page, page.getByRole("listitem").first());
    await add(page, "cy lee");
    await save(page, "2");
    await page.reload();
    await expectText(page, "[role=status]", "No connection. 3 entries will be sent when it is back.");

    await board.post(score("m2", 1, { name: "Cy Lee" }));
    await page.clock.setSystemTime(Date.now() + 5 * HOUR_MS);
    link.fault = undefined;
    await page.reload();
    await expectStates(page, ["Not counted", "Counted", "Counted"]);
    await expectTotals(board, { m1: 6, m2: 3 });
    const age = Date.now() - Date.parse((await kept(board)).at(-1).at);
    assert.equal(Math.round(age / HOUR_MS), 2);

    await press(page, "Drop");
    await confirm(page, "Drop");
    await expectStates(page, ["Counted", "Counted"]);
  });

  it("counts an entry once when its reply hangs or is lost, and two tabs send it", async (t) => {
    const board = await server.board({ history: "all" });
    const link = network();
    const page = await openKeeper(t, board, link);
    link.fault = (route) => (route.request().method() === "POST" ? route.fetch() : route.continue());
    await add(page, "Ann");
    await save(page, "5");
    await expectTotals(board, { Ann: 5 });
    await pick(page, "Ann");
    await save(page, "7");
    await expectStates(page, ["Waiting", "Waiting"]);
    await undo(page, page.getByRole("listitem").last());
    await expectStates(page, ["Waiting", "Waiting to undo"]);

    link.fault = undefined;
    const second = await page.context().newPage();
    await second.goto(`${board.page}/score`);
    await Promise.all([unlock(second), page.reload()]);
    for (const tab of [page, second]) await expectStates(tab, ["Counted", "Undone"]);
    await expectTotals(board, { Ann: 7 });
  });

  it("does not repeat by itself an entry that the board may have forgotten", async (t) => {
    const own = await new Server("--retry-window", "1h").start();
    t.after(() => own.close());
    const board = await own.board({}, score("Ann", 1));
    const link = network();
    const page = await open(t, `${board.page}/score`, { ...PHONE, serviceWorkers: "block", ...link });
    await unlock(page, own.adminKey);
    await pick(page, "Ann");
    link.fault = losesReplies;
    await save(page, "5");
    await expectTotals(board, { Ann: 6 });
    await page.clock.setSystemTime(Date.now() + HOUR_MS);
    await expectStates(page, ["Not confirmed"]);
    await page.getByText("An earlier try may have counted").waitFor();
  });

  it("opens again with no server, and sends what waited once it is back", async (t) => {
    const own = await new Server().start();
    t.after(() => own.close());
    const board = await own.board({}, score("Ann", 1));
    const page = await open(t, `${board.page}/score`, PHONE);
    await unlock(page, own.adminKey);
    await page.evaluate(() => navigator.serviceWorker.ready.then(() => undefined));
    await own.stop();
    await page.reload();
    await pick(page, "a", "Ann");
    await save(page, "5");
    await expectStates(page, ["Waiting"]);
    await own.start();
    await expectNewest(page, ["Ann Now 1st with 6 5"]);
  });
});
