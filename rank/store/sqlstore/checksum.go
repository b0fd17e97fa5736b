package sqlstore

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/rankcast/rankcast/rank/store"
)

var errDamaged = errors.New(`the stored data is damaged; restore a backup to an empty folder or database, ` +
	`with "rankcast copy --data BACKUP" and --to-data FOLDER or --to-database URL`)

// damaged returns an error that describes the damage and matches errDamaged.
func damaged(format string, args ...any) error {
	return fmt.Errorf("%s: %w", fmt.Sprintf(format, args...), errDamaged)
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// checksum is the CRC-32C of a row: key encodes its other columns, and data is its value.
func checksum(key, data []byte) uint32 {
	return crc32.Update(crc32.Checksum(key, castagnoli), castagnoli, data)
}

// withChecksum returns the stored form of a row's value: a copy that ends in the checksum.
func withChecksum(key, data []byte) []byte {
	return binary.BigEndian.AppendUint32(append(make([]byte, 0, len(data)+crc32.Size), data...), checksum(key, data))
}

// cutChecksum undoes withChecksum, and reports whether the checksum is right.
func cutChecksum(key, stored []byte) (data []byte, ok bool) {
	n := len(stored) - crc32.Size
	if n < 0 {
		return nil, false
	}
	return stored[:n], binary.BigEndian.Uint32(stored[n:]) == checksum(key, stored[:n])
}

// verified is cutChecksum for a page or an entry of the shard, which may not have a checksum yet.
func (s shardRow) verified(key, stored []byte) (data []byte, ok bool) {
	if s.noChecksums {
		return stored, true
	}
	return cutChecksum(key, stored)
}

func appendHead(b []byte, shard store.Shard, head store.Head) []byte {
	b = appendText(appendText(b, string(shard)), head.Position.Hash)
	return binary.AppendUvarint(binary.AppendUvarint(b, head.Position.Version), head.Rev)
}

// headChecksum covers a shard's name and head. It is 0 for a new shard, to match the column's default.
func headChecksum(shard store.Shard, head store.Head) int64 {
	if head == (store.Head{}) {
		return 0
	}
	return int64(checksum(appendHead(nil, shard, head), nil))
}
