// A program as a user would write it, on the types that openapi-typescript generates.

import createClient from "openapi-fetch";

/**
 * @param {string} baseUrl
 * @param {string} key
 */
export async function play(baseUrl, key) {
  /** @type {import("openapi-fetch").Client<import("./generated.js").paths>} */
  const client = createClient({ baseUrl, headers: { Authorization: `Bearer ${key}` } });
  const path = { board: "game" };
  await client.PUT("/v1/boards/{board}", { params: { path }, body: { decimals: 1 } });
  const posted = await client.POST("/v1/boards/{board}/scores", { params: { path }, body: { player: "a/b", score: 1.5, id: 1 } });
  const read = await client.GET("/v1/boards/{board}/entries", { params: { path, query: { player: ["a/b", "bo"] } } });
  // @ts-expect-error A score is a number or a time, and the types must know it.
  const refused = await client.POST("/v1/boards/{board}/scores", { params: { path }, body: { player: "bo", score: true } });
  return { rank: posted.data?.rank, entries: read.data?.entries, code: refused.error?.error.code };
}
