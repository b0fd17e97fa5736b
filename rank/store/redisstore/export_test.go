package redisstore

import "time"

// RememberWritersFor replaces the resend window, which no test can wait out.
func (s *Store) RememberWritersFor(d time.Duration) { s.resendWindow = d }
