package board

import (
	"crypto/sha256"
	"encoding/base64"

	"github.com/rankcast/rankcast/rank/store"
)

// Every shard of a board has all of its blocks, so an op can check any player in its own commit, such as a voter.
var (
	// Blocks has a record for each blocked player, under their BlockID.
	Blocks = store.Table{Name: "b"}

	// BlocksVersion has one record, which changes whenever Blocks does.
	BlocksVersion = store.Table{Name: "c"}
)

// Blocked is the value of every record of Blocks, and BlocksVersionID is the id of the record of BlocksVersion.
const (
	Blocked         = "1"
	BlocksVersionID = "blocks"
)

// BlockID returns 128 bits of a hash of a player's id. It differs from board to board. This is a stored format.
func (b *Board) BlockID(player string) string {
	hash := sha256.Sum256([]byte(b.ID + "\x00" + player))
	return base64.RawURLEncoding.EncodeToString(hash[:16])
}
