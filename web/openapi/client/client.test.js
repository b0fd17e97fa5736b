import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { writeFile } from "node:fs/promises";
import { test } from "node:test";

import generate, { astToString } from "openapi-typescript";

import { Server } from "../../pages/test/server.js";
import { play } from "./post.js";

test("a client generated from the served document compiles, and posts a score", async (t) => {
  const server = new Server();
  t.after(() => server.close());
  await server.start();

  const document = await (await fetch(`${server.url}/openapi.json`)).json();
  await writeFile("generated.d.ts", astToString(await generate(document)));
  const flags = "--noEmit --strict --allowJs --checkJs --skipLibCheck --module nodenext post.js".split(" ");
  const compiler = spawnSync(process.execPath, ["node_modules/typescript/bin/tsc", ...flags], { encoding: "utf8" });
  assert.equal(compiler.status, 0, compiler.stdout);

  assert.deepEqual(await play(server.url, server.adminKey), {
    rank: 1,
    entries: [{ rank: 1, player: "a/b", score: 1.5 }],
    code: "invalid_request",
  });
});
