// Package transfer brings scores into a board from CSV, and takes standings out.
//
// An import checks a whole file before it applies any of it. Each shard counts
// the rows that it has taken in the same op as their scores, so however often
// and wherever a file is sent, each row counts once. An export has each player
// once, however the board moves meanwhile. Both keep the file on disk, so
// memory does not grow with it.
package transfer
