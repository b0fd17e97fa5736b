package cache

import "github.com/rankcast/rankcast/rank/archive"

var _ journal = (*archive.Archive)(nil)
