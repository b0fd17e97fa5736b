package web

import (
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

func (s *Server) transferRoutes() []Route {
	return []Route{
		route("POST "+boardPath+"/import", access.Writer, "mode id decimal dates encoding ignore progress", s.importFile).readsOnBoard(transfer.MaxBytes),
		route("GET "+boardPath+"/imports", access.Writer, "", s.listImports),
		route("GET "+boardPath+"/export", access.Writer, tableParameters, s.exportFile),
	}
}

func (s *Server) importFile(c *call) error {
	q := &c.query
	mode, showsProgress := q.text("mode"), q.flag("progress", false)
	request := transfer.Request{
		Replace: mode == "replace", Append: mode == "append", ID: q.text("id"),
		Options: sheet.Options{Decimal: q.text("decimal"), Dates: q.text("dates"), Encoding: q.text("encoding"), Ignore: q.ids("ignore", 100)},
	}
	if mode != "" && !request.Replace && !request.Append {
		q.note(rank.CodeInvalid.New("mode must be append or replace, not %.64q", mode))
	}
	if request.Replace && c.caller.Level < access.Admin { // like a reset
		q.note(rank.CodeForbidden.New("mode=replace needs the admin key"))
	}
	if c.gin.Request.ContentLength > c.route.MaxBody {
		q.note(transfer.ErrTooLarge)
	}
	if c.gin.ContentType() == gin.MIMEMultipartPOSTForm {
		q.note(rank.CodeInvalid.New("send the file itself as the body, not a form: curl --data-binary @scores.csv"))
	}
	if q.err != nil {
		return q.err
	}

	conn := newStream(c)
	defer conn.extendWriteDeadline()
	if showsProgress {
		often := rate.Sometimes{Interval: 200 * time.Millisecond}
		request.Progress = func(done, rows int) {
			often.Do(func() { conn.send(gin.H{"progress": gin.H{"done": done, "rows": rows}}) })
		}
	}
	report, err := s.transfer.Import(c.ctx, c.board(), conn, request)
	switch {
	case errors.Is(err, context.Canceled) && c.gin.Writer.Written(): // the client has left
	case err != nil && c.gin.Writer.Written():
		f := rank.ErrorOf(err)
		s.record(c.gin, f, statuses[f.Code])
		conn.send(failure{f})
	case err != nil:
		return err
	case showsProgress:
		conn.send(report)
	default:
		conn.extendWriteDeadline()
		return c.reply(report)
	}
	return nil
}

func (s *Server) listImports(c *call) error {
	imports, err := s.transfer.Imports(c.ctx, c.board())
	return c.respond(gin.H{"imports": imports}, err)
}

// exportFile sends nothing until the file is complete. So a failure to read the board is an
// ordinary error, and a client can tell a broken download by Content-Length.
func (s *Server) exportFile(c *call) error {
	table := c.query.table()
	if c.query.err != nil {
		return c.query.err
	}
	conn := newStream(c)
	defer conn.extendWriteDeadline()
	temp, err := rank.NewTempFile()
	if err != nil {
		return err
	}
	defer temp.Close()
	if err = s.transfer.Export(c.ctx, c.board(), table, temp); err != nil {
		return err
	}
	file, err := temp.Contents()
	if err != nil {
		return err
	}
	for name, value := range map[string]string{
		"Content-Type":                  "text/csv; charset=utf-8",
		"Content-Length":                strconv.FormatInt(file.Size(), 10),
		"Content-Disposition":           `attachment; filename="` + c.board() + `.csv"`, // a board's name needs no escapes
		"X-Content-Type-Options":        "nosniff",
		"Access-Control-Allow-Origin":   "*",
		"Access-Control-Expose-Headers": "Content-Disposition",
	} {
		c.gin.Header(name, value)
	}
	_, _ = io.Copy(conn, file) // net/http closes the connection of a reply that falls short
	return nil
}
