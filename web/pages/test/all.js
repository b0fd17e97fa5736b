// Runs every test file in one process, so that Playwright is loaded only once.

import { readdirSync } from "node:fs";

const files = readdirSync(import.meta.dirname).filter((name) => name.endsWith(".test.js"));
await Promise.all(files.map((name) => import(`./${name}`)));
