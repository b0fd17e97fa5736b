package cache

import "github.com/rankcast/rankcast/rank/store/sqlstore"

var (
	_ journal = (*sqlstore.Archive)(nil)
	_ cluster = (*sqlstore.Archive)(nil)
)
