// Package pages owns the browser pages and the files they load, embedded in the binary.
//
// Every file is the same for every caller: the pages hold no data and get it through the public API, so any
// origin may load them. Each reply forbids inline code and other hosts, keeps a link's token out of the Referer
// header, and is revalidated on use.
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

const (
	// framed is the policy of a page that other sites may show in a frame, as it has nothing to click-jack.
	framed = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
	unframed = framed + "; frame-ancestors 'none'"
)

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
		"/":              file("index.html", framed),
		"/b/:board":      file("board.html", framed),
		"/b/:board/play": file("play.html", unframed),
		"/b/:board/host": file("host.html", unframed),
		"/console":       file("console.html", unframed),
		"/embed.js":      file("embed.js", unframed),
		"/client.js":     file("client.js", unframed),
		"/assets/*file":  http.HandlerFunc(asset),
	}
}

func asset(w http.ResponseWriter, r *http.Request) {
	// An embedded file system refuses any name with a ".." element, so no path leaves the folder.
	serve(w, r, "assets/"+strings.TrimPrefix(r.URL.Path, "/assets/"), unframed)
}

func file(name, policy string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { serve(w, r, name, policy) })
}

// serve answers with one embedded file. A folder cannot be read as a file, so none is ever listed.
func serve(w http.ResponseWriter, r *http.Request, name, policy string) {
	header := w.Header()
	header.Set("Access-Control-Allow-Origin", "*")
	header.Set("Cross-Origin-Resource-Policy", "cross-origin")
	header.Set("Content-Security-Policy", policy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "no-referrer")

	body, err := static.ReadFile("static/" + name)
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
