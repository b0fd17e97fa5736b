package web

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/rankcast/rankcast/rank"
)

// codePreconditionFailed refuses a request whose If-Match or If-None-Match does not hold.
const codePreconditionFailed rank.Code = "precondition_failed"

// etagOf returns the entity tag of a board's settings. It is a hash of them, so every node gives the same one.
func etagOf(settings *rank.Settings) string {
	text, _ := json.Marshal(settings, json.Deterministic(true)) // they were decoded from JSON
	sum := sha256.Sum256(text)
	return fmt.Sprintf(`"%x"`, sum[:12])
}

// sendETag adds the entity tag of a board's settings to the reply, and lets any origin read it.
func (c *call) sendETag(settings *rank.Settings) {
	c.gin.Header("ETag", etagOf(settings))
	c.gin.Header("Access-Control-Expose-Headers", "ETag")
}

// checkPreconditions evaluates If-Match and If-None-Match, as in RFC 9110. current is nil if there is no board.
func checkPreconditions(header http.Header, current *rank.Settings) error {
	match, noneMatch := header.Values("If-Match"), header.Values("If-None-Match")
	switch {
	case match != nil && current == nil:
		return codePreconditionFailed.New("there is no such board; leave out If-Match to make it")
	case match != nil && !listsETag(match, etagOf(current)):
		return codePreconditionFailed.New("If-Match is not the board's ETag, so its settings have changed; read them again")
	case noneMatch != nil && current != nil && (listsETag(noneMatch, etagOf(current)) || listsETag(noneMatch, "W/"+etagOf(current))):
		return codePreconditionFailed.New("the board exists already; leave out If-None-Match to change it")
	}
	return nil
}

// listsETag reports whether a header's lines have the tag or *.
func listsETag(lines []string, etag string) bool {
	for listed := range strings.SplitSeq(strings.Join(lines, ","), ",") {
		if listed = strings.TrimSpace(listed); listed == etag || listed == "*" {
			return true
		}
	}
	return false
}
