package web

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/audit"
	"github.com/rankcast/rankcast/web/access"
)

// Every route but a GET is audited, unless it says otherwise. A call's entry is
// recorded before its handler changes anything, and is removed if the call is refused.

// A describer adds to an entry what only the request's body says. It returns false for a call that needs no entry.
// The body has not been checked yet.
type describer func(e *audit.Entry, body []byte) bool

// auditedParameters are those of a query that go in an entry's details, as those of the path do.
var auditedParameters = []string{"window", "period", "segment", "id", "mode", "replaces", "filename", "block"}

// maxDetail is the most bytes of one detail.
const maxDetail = 1 << 10

// audited names a route's action in the audit log.
func (r Route) audited(action string) Route { return r.auditedBy(action, nil) }

// auditedBy is audited for a route whose entry depends on more than its URL.
func (r Route) auditedBy(action string, describe describer) Route {
	r.Action, r.describe = action, describe
	return r
}

// auditedByHandler is auditedBy for a route whose handler records the entry, with recordDeferred or auditBoard.
func (r Route) auditedByHandler(action string, describe describer) Route {
	r.defersAudit = true
	return r.auditedBy(action, describe)
}

// unaudited is for a route that stores nothing, or only a plain score or the like.
func (r Route) unaudited() Route { return r.audited("") }

// auditsBody reports whether the entry has to wait for the body.
func (r *Route) auditsBody() bool { return r.describe != nil && r.MaxBody > 0 }

// recordAudit records the call's entry, if it needs one.
func (c *call) recordAudit(body []byte) error {
	if c.route.Action == "" || c.query.flag("preview", false) {
		return nil
	}
	e := audit.Entry{
		Key: audit.Nullable(c.caller.Key), Action: c.route.Action, Details: map[string]string{},
		Board: audit.Nullable(c.board()), Player: audit.Nullable(c.path("player")),
	}
	for _, p := range c.gin.Params {
		if p.Key != "board" && p.Key != "player" {
			e.Details[p.Key] = c.path(p.Key)
		}
	}
	for _, p := range c.query.parameters {
		if slices.Contains(auditedParameters, p.name) {
			e.Details[p.name] = p.value
		}
	}
	if c.route.describe != nil && !c.route.describe(&e, body) {
		return nil
	}
	for name, value := range e.Details {
		e.Details[name] = value[:min(len(value), maxDetail)]
	}
	if c.route.defersAudit {
		c.deferredEntry = &e
		return nil
	}
	return c.addEntry(e)
}

func (c *call) addEntry(e audit.Entry) (err error) {
	c.auditID, err = c.server.audit.Record(c.ctx, e, c.route.Method == http.MethodDelete)
	return err
}

// recordDeferred records the call's entry, unless it has done so.
func (c *call) recordDeferred() error {
	if c.deferredEntry == nil || c.auditID != 0 {
		return nil
	}
	return c.addEntry(*c.deferredEntry)
}

// auditBoard is the BeforeChange of a selection. It records the call's entry for one board, and settles it afterwards.
func (c *call) auditBoard(board string) (after func(changed bool, err error), err error) {
	part := &call{server: c.server, route: c.route, ctx: c.ctx} // several boards are changed at once
	if c.deferredEntry != nil {
		e := *c.deferredEntry
		e.Board = audit.Nullable(board)
		err = part.addEntry(e)
	}
	return func(changed bool, err error) {
		if err != nil {
			part.settleAudit(StatusOf(rank.ErrorOf(err).Code))
		} else if !changed {
			part.changedNothing()
		}
	}, err
}

// settleAudit brings the call's entry into line with the status of its reply. Only the first call counts.
func (c *call) settleAudit(status int) {
	switch {
	case status >= http.StatusInternalServerError:
		c.mayHaveChanged()
	case status >= http.StatusBadRequest:
		c.changedNothing()
	}
}

// mayHaveChanged marks the call's entry as unconfirmed.
func (c *call) mayHaveChanged() { c.editAudit(c.server.audit.MarkUnconfirmed) }

// changedNothing removes the call's entry.
func (c *call) changedNothing() { c.editAudit(c.server.audit.Cancel) }

func (c *call) editAudit(edit func(context.Context, audit.ID) error) {
	if c.auditID == 0 {
		return
	}
	if err := edit(context.WithoutCancel(c.ctx), c.auditID); err != nil {
		c.server.outages.Do(func() {
			c.server.host.Log().WarnContext(c.ctx, "the audit log may show a change that was not made", "action", c.route.Action, "error", err)
		})
	}
	c.auditID = 0
}

// fieldsOf returns the fields of a body, or none if it is not an object.
func fieldsOf(body []byte) (fields map[string]jsontext.Value) {
	_ = json.Unmarshal(body, &fields) // the handler refuses what is not JSON
	return fields
}

// nameFields puts the names of a body's fields in an entry. Their values may be personal or secret, and stay out.
func nameFields(e *audit.Entry, fields map[string]jsontext.Value) {
	if len(fields) > 0 {
		e.Details["fields"] = strings.Join(slices.Sorted(maps.Keys(fields)), ", ")
	}
}

func describeSettings(e *audit.Entry, body []byte) bool {
	nameFields(e, fieldsOf(body))
	return true
}

// describePatch leaves out a patch that only moves a player: as with scores, there may be one every few seconds.
func describePatch(e *audit.Entry, body []byte) bool {
	fields := fieldsOf(body)
	nameFields(e, fields)
	switch fields["hidden"].Kind() {
	case 't':
		e.Action = "player.hide"
	case 'f':
		e.Action = "player.show"
	}
	delete(fields, "location")
	return len(fields) > 0
}

// describeErase never writes the id of a player who is being erased from a whole board.
func describeErase(e *audit.Entry, _ []byte) bool {
	if e.Details["segment"] == "" {
		e.Player = ""
	} else {
		e.Action = "player.leave_segment"
	}
	return true
}

func describeKey(e *audit.Entry, body []byte) bool {
	var spec access.KeySpec
	_ = json.Unmarshal(body, &spec) // the handler refuses what is not JSON
	e.Details["name"], e.Details["boards"], e.Details["may"] = spec.Name, strings.Join(spec.Boards, ", "), strings.Join(spec.May, ", ")
	return true
}
