// Package sqlstore makes a store durable with a journal in SQL.
//
// Each batch that moves a shard yields an entry: the two positions and the cells
// that resulted. The journal takes an entry only if it continues the shard's
// chain, and no write is answered until the position that the answer rests on
// is synced. Entries that queue during one sync share the next.
//
// In the background, entries are folded into pages, each a run of one table's
// cells in the order of their IDs. An SQL row for every cell would cost more to
// update than the whole request that changed it; a page is rewritten once for
// all the changes that fall in it. Entries hold values, never differences, so
// replaying them over pages that a crash left half folded gives the same shard.
//
// A [Folder] puts the journal behind a store in memory, which it loads at the
// start. An [Archive] puts it behind an index that several nodes share, such as
// Redis. The index keeps each batch until the journal is known to have it, and
// the archive repairs an index that has lost data, gone back, or gone another
// way: by undoing what was never acknowledged, by replaying entries, or by a rebuild.
//
// Each page and entry has a checksum that covers its key too, and a shard's row
// has totals by which a missing one is noticed. Whatever reads them verifies them.
// A Folder also counts its commits outside the database, to notice a lost log.
//
// Only the files named sql*.go, postgres*.go and the migrations hold SQL.
package sqlstore
