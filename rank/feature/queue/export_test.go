package queue

import "time"

// PollQuickly shortens every wait between polls, and so the time until a takeover.
func (f *Feature) PollQuickly() {
	for _, c := range f.consumers {
		c.pollEvery = 5 * time.Millisecond
	}
}
