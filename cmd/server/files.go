package main

// A fileBudget divides the process's limit on open files, so that no kind of connection can use them all.
type fileBudget struct {
	sockets int // for HTTP connections and viewers together
	viewers int // the most of those that viewers may take
	metrics int // for connections to --metrics-addr
}

// newFileBudget reserves some files for the store, imports and exports, and some sockets for HTTP requests.
func newFileBudget(limit int) fileBudget {
	reserved := min(256, limit/4)
	sockets := limit - reserved
	return fileBudget{sockets: sockets, viewers: sockets - min(256, sockets/16), metrics: max(1, reserved/8)}
}
