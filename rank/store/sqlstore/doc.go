// Package sqlstore has the two stores that keep their data in SQL. A [Folder] needs no server: it holds its shards
// in memory, and saves them in a SQLite file. A [Store] answers from an index that several nodes share, such as
// Redis, and saves to PostgreSQL, MySQL or SQLite.
//
// Open a store, run its background work, and close it once Run has returned. [Open] is used in the same way.
//
//	folder, err := sqlstore.OpenFolder(ctx, "data", slog.Default())
//	running.Go(func() { folder.Run(ctx) })                      // running is a sync.WaitGroup
//	defer func() { cancel(); running.Wait(); folder.Close() }() // cancel ends ctx
//
// # How data is stored
//
// The journal is a write-ahead log. Each batch that changes a shard adds an entry, with the new cells and the
// shard's positions before and after. The journal accepts only an entry that follows the shard's head, and no write
// is answered until its entry is synced. Entries that queue during one sync share the next (group commit).
//
// A checkpoint applies entries to pages in the background. A page holds many cells of one table, because updating
// an SQL row for each cell would cost more than the request that changed it. Entries hold values and never
// differences, so replaying them over pages that a crash left half updated gives the same shard.
//
// Each page and entry has a checksum, and a shard's row has totals that reveal a missing one. Every read verifies them.
//
// # How an index is repaired
//
// A shard's incarnation is a random number, which changes when the shard is created again. The index keeps each batch
// until the journal confirms it. If the index loses data or is rolled back, a Store undoes batches that were never
// acknowledged, replays entries, or rebuilds the shard. If the journal is rolled back, it recovers from the index.
package sqlstore
