package cache

import "github.com/rankcast/rankcast/rank/store/sqlstore"

var _ journal = (*sqlstore.Store)(nil)
