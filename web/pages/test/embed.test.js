import assert from "node:assert/strict";
import { it } from "node:test";
import { eventually, expectAccessible, expectNotice, expectRows, expectText, suite } from "./browser.js";
import { hostPage, rankedScores, score } from "./server.js";

suite("on another origin, under a strict policy", ({ server, open }) => {
  const embed = async (t, attributes, { css, type = "module", ...options } = {}) => {
    const body = `<script type="${type}" src="${server.url}/embed.js"></script><rankcast-board ${attributes}></rankcast-board>`;
    return open(t, await hostPage(t, server, body, css), options);
  };

  /** Opens a page that has the module as `window.rankcast`. */
  const withModule = async (t, options) => {
    const page = await open(t, await hostPage(t, server, ""), options);
    await page.evaluate(async (url) => void (window.rankcast = await import(url)), `${server.url}/client.js`);
    return page;
  };

  it("one plain script tag shows a live board, in the host's colours", async (t) => {
    const board = await server.board({ title: "Hall of fame" }, ...rankedScores(2));
    const css = "rankcast-board { --rankcast-surface: #fef3c7 } tr, h2 { display: none }";
    const page = await embed(t, `board="${board.name}"`, { css, type: "text/javascript" });
    await expectText(page, "h2", "Hall of fame");
    await board.post(score("p2", 50));
    await expectRows(page, ["1 p2 60", "2 p1 20"]);
    const colour = await page
      .locator("tbody tr")
      .last()
      .evaluate((row) => getComputedStyle(row).backgroundColor);
    assert.equal(colour, "rgb(254, 243, 199)");
    await expectAccessible(page);
  });

  it("the element follows its attributes, with one socket, and none once removed", async (t) => {
    const windows = [{ name: "all" }, { name: "monthly", every: "month" }];
    const first = await server.board(
      { windows },
      ...rankedScores(3),
      score("old", 5, { at: "2025-03-08T10:00:00Z", segments: ["kr"] }),
    );
    const second = await server.board({ public: false }, score("ann", 1));
    const sockets = [];
    const page = await embed(t, `board="${first.name}" limit="1"`, {
      prepare: (p) => p.on("websocket", (s) => sockets.push(s)),
    });
    const set = (changes) =>
      page
        .locator("rankcast-board")
        .evaluate((node, all) => all.forEach((pair) => node.setAttribute(...pair)), Object.entries(changes));
    const openSockets = () => sockets.filter((socket) => !socket.isClosed()).length;

    await expectRows(page, ["1 p1 30"]);
    await set({ limit: "2", me: "p3" });
    await expectRows(page, ["1 p1 30", "2 p2 20"]);
    await expectText(page, ".you", "3 You p3 10 behind the next place 10");
    await set({ window: "monthly", period: "2025-03", segment: "kr" });
    await expectRows(page, ["1 old 5"]);
    await set({ board: second.name, window: "", period: "", segment: "" });
    await expectNotice(page, "This board is private");
    assert.equal(await page.locator("pre:visible").count(), 0, "a site's visitors are shown no commands");
    await set({ token: "not-a-token" });
    await expectNotice(page, "This view cannot be shown");
    await set({ token: "" });
    await expectNotice(page, "This board is private");
    await set({ token: await second.token() });
    await expectRows(page, ["1 ann 1"]);

    await eventually(openSockets, 1);
    await page.locator("rankcast-board").evaluate((node) => node.remove());
    await eventually(openSockets, 0);
  });

  it("the element asks for a token when it has none, and when that expires", async (t) => {
    const board = await server.board({ public: false }, score("ann", 1));
    const lives = ["1s", "1h"];
    let asked = 0;
    const page = await embed(t, `board="${board.name}"`, {
      prepare: (p) => p.exposeFunction("newToken", () => board.token({ ttl: lives[Math.min(asked++, 1)] })),
    });
    await page.locator("rankcast-board").evaluate((node) => void (node.refreshToken = window.newToken));
    await eventually(() => asked, 2);
    await board.post(score("ann", 1));
    await expectRows(page, ["1 ann 2"]);
    assert.equal(asked, 2);
  });

  it("a guest's score counts once, though its first reply is lost", async (t) => {
    const board = await server.board({ guests: true, submit: "events", events: { win: 3 } });
    const page = await withModule(t);
    const ids = [];
    await page.route("**/scores", async (route) => {
      if (ids.push(route.request().postDataJSON().id) > 1) return route.continue();
      await route.fetch();
      await route.abort();
    });
    const [guest, first, second, refusal] = await page.evaluate(async (name) => {
      const client = new window.rankcast.Client();
      return [
        await client.join(name, "Ann"),
        await client.submit(name, { event: "win" }),
        await client.submit(name, { event: "win" }),
        await client
          .submit(name, { score: 99 })
          .catch((error) => error instanceof window.rankcast.Refusal && error.code),
      ];
    }, board.name);
    assert.deepEqual(first, { player: guest.player, score: 3, exactScore: "3", rank: 1, duplicate: true });
    assert.equal(second.score, 6);
    assert.equal(refusal, "forbidden");
    assert.deepEqual(
      ids.map((id) => ids.indexOf(id)),
      [0, 0, 2, 3],
    );
  });

  it("a submit that gives up hands back its id", async (t) => {
    const page = await withModule(t);
    let sent;
    await page.route("**/scores", (route) => {
      sent = route.request().postDataJSON().id;
      return route.fulfill({ status: 502, body: "Bad Gateway", headers: { "Access-Control-Allow-Origin": "*" } });
    });
    const failure = await page.evaluate(() =>
      new window.rankcast.Client()
        .submit("any", { score: 1 }, { patienceMs: 0 })
        .catch(({ name, id }) => ({ name, id })),
    );
    assert.deepEqual(failure, { name: "Outage", id: sent });
  });

  it("call escapes a path, and never lets a player's id reach another route", async (t) => {
    const player = "a/b?c#d %";
    const board = await server.board({}, score(player, 4));
    const page = await withModule(t);
    const outcomes = await page.evaluate(
      async ([token, name, id]) => {
        const client = new window.rankcast.Client({ token });
        const call = (method, who) => client.call(method, ["boards", name, "players", who]).catch(({ code }) => code);
        return [
          (await call("GET", id)).score,
          await call("DELETE", ".."),
          await call("DELETE", id),
          await call("GET", id),
        ];
      },
      [server.adminKey, board.name, player],
    );
    assert.deepEqual(outcomes, [4, "invalid_request", undefined, "player_not_found"]);
  });

  it("watch applies deltas as the server ranks, and passes other frames on", async (t) => {
    const board = await server.board({}, score("a", 1));
    const types = new Set();
    const relay = (socket) =>
      socket.connectToServer().onMessage((frame) => {
        types.add(JSON.parse(frame).type);
        for (const message of ['{"type":"heartbeat"}', frame, '{"type":"news","n":1}']) socket.send(message);
      });
    const page = await withModule(t, { prepare: (p) => p.routeWebSocket(/live/, relay) });
    const seen = await page.evaluateHandle((name) => {
      const last = { frames: new Set() };
      new window.rankcast.Client().watch(
        name,
        { limit: 3 },
        {
          onChange: (view) => (last.rows = view.standings?.entries.map(({ rank, player }) => `${rank} ${player}`)),
          onFrame: (frame) => last.frames.add(JSON.stringify(frame)),
        },
      );
      return last;
    }, board.name);

    // By bytes "ｚ" comes before "😀", and by UTF-16 after it.
    for (const next of [score("b", 1), score("😀", 2), score("ｚ", 2), score("b", 5), score("b", -6)]) {
      await board.post(next);
      const { entries } = await board.call("GET", "/entries?limit=3");
      await eventually(
        () => seen.evaluate(({ rows }) => rows),
        entries.map(({ rank, player }) => `${rank} ${player}`),
      );
    }
    assert.ok(types.has("delta"));
    assert.deepEqual(await seen.evaluate(({ frames }) => [...frames]), ['{"type":"news","n":1}']);
  });
});
