// Package pages owns the browser pages and the files they load, embedded in the binary.
//
// Every file is the same for every caller: the pages hold no data and get it through the public API. Each reply
// forbids inline code and other hosts, keeps a link's token out of the Referer header, and is revalidated on use.
package pages

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"net/http"
	"path"
	"strings"
	"time"
)

//go:embed static
var static embed.FS

// policy leaves framing open, since a board is meant to be shown inside other sites and has nothing to click-jack.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"

// mediaTypes is fixed here because package mime reads the host's tables, and a browser refuses a mistyped module.
var mediaTypes = map[string]string{
	".css":  "text/css; charset=utf-8",
	".html": "text/html; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".svg":  "image/svg+xml",
}

// Routes returns what to mount at each path. A page reads its board's name from its own address.
func Routes() map[string]http.Handler {
	return map[string]http.Handler{
		"/":             page("static/index.html"),
		"/b/:board":     page("static/board.html"),
		"/assets/*file": http.HandlerFunc(asset),
	}
}

func asset(w http.ResponseWriter, r *http.Request) {
	// An embedded file system refuses any name with a ".." element, so no path leaves the folder.
	serve(w, r, "static/assets/"+strings.TrimPrefix(r.URL.Path, "/assets/"))
}

func page(name string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { serve(w, r, name) })
}

// serve answers with one embedded file. A folder cannot be read as a file, so none is ever listed.
func serve(w http.ResponseWriter, r *http.Request, name string) {
	header := w.Header()
	header.Set("Content-Security-Policy", policy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "no-referrer")

	body, err := static.ReadFile(name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	sum := sha256.Sum256(body)
	header.Set("Content-Type", mediaTypes[path.Ext(name)])
	header.Set("Cache-Control", "no-cache")
	header.Set("ETag", fmt.Sprintf(`"%x"`, sum[:12]))
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(body))
}
