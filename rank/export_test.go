package rank

import (
	"github.com/rankcast/rankcast/rank/internal/rollover"
)

// Jobs returns the engine's runner of jobs.
func (e *Engine) Jobs() *rollover.Runner { return e.host.jobs }
