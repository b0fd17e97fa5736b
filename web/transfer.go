package web

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strconv"
	"time"

	"github.com/gin-gonic/gin"
	"golang.org/x/time/rate"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/transfer"
	"github.com/rankcast/rankcast/rank/feature/transfer/sheet"
	"github.com/rankcast/rankcast/web/access"
)

// readingParameters say how to read a file.
const readingParameters = "decimal dates encoding ignore map sheet"

func (s *Server) transferRoutes() []Route {
	return []Route{
		route("POST /v1/inspect", access.Post|access.Manage, readingParameters, s.inspectFile).reads(transfer.MaxBytes).unaudited(),
		route("POST "+boardPath+"/import", access.Post|access.Manage, "mode id replaces filename preview progress "+readingParameters, s.importFile).
			readsOnBoard(transfer.MaxBytes).audited("import.add"),
		route("GET "+boardPath+"/imports", access.Moderate|access.Manage, "", s.listImports),
		route("DELETE "+boardPath+"/imports/:id", access.Post|access.AnyImport, "", s.strikeImport).audited("import.strike"),
		route("GET "+boardPath+"/export", access.Moderate, tableParameters+teamParameters+" format what", s.exportFile),
	}
}

// fileOptions reads readingParameters, and notes in the query's error what is wrong with the way that the file is sent.
func (c *call) fileOptions() sheet.Options {
	q := &c.query
	options := sheet.Options{Decimal: q.text("decimal"), Dates: q.text("dates"), Encoding: q.text("encoding"), Ignore: q.ids("ignore", 100), Sheet: q.text("sheet")}
	for _, p := range q.parameters {
		if p.name == "map" { // their order matters
			options.Map = append(options.Map, p.value)
		}
	}
	if c.gin.Request.ContentLength > c.route.MaxBody {
		q.note(transfer.ErrTooLarge)
	}
	if c.gin.ContentType() == gin.MIMEMultipartPOSTForm {
		q.note(rank.CodeInvalid.New("send the file itself as the body, not a form: curl --data-binary @scores.csv"))
	}
	return options
}

// respondToFile is respond for a call that has read a file. A refusal also describes the file, and the choices.
func (c *call) respondToFile(result any, err error) error {
	refusal, ok := errors.AsType[*sheet.Refusal](err)
	if !ok {
		return c.respond(result, err)
	}
	status := StatusOf(refusal.Err.Code)
	c.server.record(c.gin, refusal.Err, status)
	return writeJSON(c.gin, status, refusal)
}

func (s *Server) inspectFile(c *call) error {
	options := c.fileOptions()
	if c.query.err != nil {
		return c.query.err
	}
	conn := newStream(c)
	inspection, err := transfer.Inspect(c.ctx, conn, options)
	conn.extendWriteDeadline()
	return c.respondToFile(inspection, err)
}

func (s *Server) importFile(c *call) error {
	q := &c.query
	mode, showsProgress := q.text("mode"), q.flag("progress", false)
	request := transfer.Request{
		Replace: mode == "replace", Append: mode == "append", ID: q.text("id"), Filename: q.text("filename"),
		Replaces: q.text("replaces"), Preview: q.flag("preview", false), Options: c.fileOptions(),
		Key: c.caller.ScopedKey(), AddOnly: !c.caller.May.Allows(access.Manage), NoReading: !c.caller.May.Allows(access.Read),
	}
	if mode != "" && !request.Replace && !request.Append {
		q.note(rank.CodeInvalid.New("mode must be append or replace, not %.64q", mode))
	}
	if request.Replace && request.AddOnly { // like a reset
		q.note(rank.CodeForbidden.New("mode=replace needs the admin key or a key that may manage"))
	}
	if !request.Replace && request.Replaces == "" {
		q.note(c.caller.Needs(access.Post))
	}
	if q.err != nil {
		return q.err
	}

	conn := newStream(c)
	defer conn.extendWriteDeadline()
	began, often := false, rate.Sometimes{Interval: 200 * time.Millisecond}
	request.Progress = func(done, rows int) {
		if began = true; showsProgress {
			often.Do(func() { conn.send(gin.H{"progress": gin.H{"done": done, "rows": rows}}) })
		}
	}
	report, err := s.transfer.Import(c.ownScoresUnless(access.AnyImport), c.board(), conn, request)
	switch {
	case err != nil && began && !request.Replace: // whatever the error, some rows may have counted
		c.mayHaveChanged()
	case err != nil:
		c.settleAudit(StatusOf(rank.ErrorOf(err).Code)) // the reply may have begun with a 200
	case report.AlreadyImported:
		c.changedNothing()
	}
	switch {
	case errors.Is(err, context.Canceled) && c.gin.Writer.Written(): // the client has left
	case err != nil && c.gin.Writer.Written():
		f := rank.ErrorOf(err)
		s.record(c.gin, f, statuses[f.Code])
		conn.send(failure{f})
	case err == nil && showsProgress:
		conn.send(report)
	default:
		conn.extendWriteDeadline()
		return c.respondToFile(report, err)
	}
	return nil
}

func (s *Server) listImports(c *call) error {
	imports, err := s.transfer.Imports(c.ctx, c.board())
	return c.respond(gin.H{"imports": imports}, err)
}

func (s *Server) strikeImport(c *call) error {
	conn := newStream(c) // a large import takes longer than the server's usual timeout
	struck, err := s.transfer.Strike(c.ownScoresUnless(access.AnyImport), c.board(), c.path("id"))
	conn.extendWriteDeadline()
	return c.respond(struck, err)
}

var contentTypes = map[sheet.Format]string{
	sheet.CSV:  "text/csv; charset=utf-8",
	sheet.XLSX: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}

func (s *Server) exportFile(c *call) error {
	table, format := c.query.withTeams(c.query.table()), cmp.Or(sheet.Format(c.query.text("format")), sheet.CSV)
	what := cmp.Or(c.query.text("what"), "standings")
	if c.query.note(rank.CheckChoice("what", what, "standings", "scores")); what == "scores" && table != (rank.Table{}) {
		c.query.note(rank.CodeInvalid.New("what=scores exports the whole board, and does not go with window, period, segment, of or team"))
	}
	if c.query.err != nil {
		return c.query.err
	}
	return c.sendFile(c.board(), format, func(file io.Writer) error {
		if what == "scores" {
			return s.transfer.ExportScores(c.ctx, c.board(), format, file)
		}
		return s.transfer.Export(c.ctx, c.board(), table, format, file)
	})
}

// sendFile sends nothing until the file is complete. So a failure to read the board is an
// ordinary error, and a client can tell a broken download by Content-Length.
func (c *call) sendFile(name string, format sheet.Format, write func(io.Writer) error) error {
	conn := newStream(c)
	defer conn.extendWriteDeadline()
	temp, err := rank.NewTempFile()
	if err != nil {
		return err
	}
	defer temp.Close()
	if err = write(temp); err != nil {
		return err
	}
	file, err := temp.Contents()
	if err != nil {
		return err
	}
	for name, value := range map[string]string{
		"Content-Type":                  contentTypes[format],
		"Content-Length":                strconv.FormatInt(file.Size(), 10),
		"Content-Disposition":           `attachment; filename="` + name + "." + string(format) + `"`, // a board's name needs no escapes
		"X-Content-Type-Options":        "nosniff",
		"Access-Control-Allow-Origin":   "*",
		"Access-Control-Expose-Headers": "Content-Disposition",
	} {
		c.gin.Header(name, value)
	}
	_, _ = io.Copy(conn, file) // net/http closes the connection of a reply that falls short
	return nil
}
