import assert from "node:assert/strict";
import { it } from "node:test";
import { eventually, expectAll, expectRows, press, suite } from "./browser.js";
import { score } from "./server.js";

suite("what the element asks for besides its first rows", ({ server, open }) => {
  it("shows a tie-break as a time once a self-paced question has given one", async (t) => {
    const board = await server.board({ tiebreak: "asc" });
    const page = await open(t, board.page);
    await board.call("PUT", "/questions/a", { prompt: "Even?", choices: ["1", "2"], answer: 1 });
    await board.call("POST", "/questions/a/answers", { player: "ann", choice: 1 });
    await expectAll(page, "thead .tiebreak", ["TIME"]);

    const race = await server.board({ tiebreak: "asc" }, score("ann", 1, { tiebreak: 1500 }));
    await race.call("PUT", "/questions/a", { prompt: "Secret?", choices: ["1", "2"], answer: 1, hosted: true });
    const asked = page.waitForResponse(`**/${race.name}/quiz`);
    await page.goto(race.page);
    assert.deepEqual(await (await asked).json(), { self_paced: 0 });
    await expectRows(page, ["1 ann 1,500 1"]);
  });

  it("stays live while a token is renewed with more rows shown", async (t) => {
    const board = await server.board({ public: false }, score("ann", 2), score("bo", 1));
    const [first, next] = [await board.token(), await board.token({ ttl: "2h" })];
    const sockets = [];
    let expired = false;
    const prepare = async (page) => {
      await page.routeWebSocket(/live/, (socket) => {
        if (expired && socket.url().includes(first)) return socket.close();
        sockets.push(socket);
        socket.connectToServer();
      });
      await page.route("**/v1/**", (route) => {
        const isRejected = expired && route.request().headers().authorization === `Bearer ${first}`;
        return isRejected ? route.fulfill({ status: 401 }) : route.continue();
      });
    };
    const page = await open(t, `${board.page}?limit=1&token=${first}`, { prepare });
    await press(page, "Show more");
    await expectRows(page, ["1 ann 2", "2 bo 1"]);
    const states = await page.locator("rankcast-board").evaluateHandle((node, token) => {
      const seen = new Set();
      node.refreshToken = () => token;
      node.addEventListener("rankcast-view", ({ detail }) => seen.add(detail.state));
      return seen;
    }, next);

    expired = true;
    await Promise.all(sockets.splice(0).map((socket) => socket.close({ code: 4401 })));
    await eventually(() => sockets.length, 2);
    await board.post(score("ann", 2), score("bo", 2));
    await expectRows(page, ["1 ann 4", "2 bo 3"]);
    assert.deepEqual(await states.evaluate((seen) => [...seen].sort()), ["connecting", "live"], "it never says Reconnecting");
  });
});
