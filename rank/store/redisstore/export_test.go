package redisstore

import "time"

// SetResendWindow replaces the resend window, which no test can wait out.
func (s *Store) SetResendWindow(d time.Duration) { s.resendWindow = d }
