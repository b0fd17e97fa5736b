// Package pages owns the browser pages and the files they load, embedded in the binary.
//
// The pages contain no data: they fetch it from the public API. Every caller therefore gets the same files, and
// any origin may load them. The response headers forbid inline code and requests to other hosts, keep a link's
// token out of the Referer header, and make browsers revalidate a cached file before they use it.
package pages

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"html/template"
	"net/http"
	"path"
	"strings"
	"time"
)

//go:embed static
var static embed.FS

//go:embed layout.html
var layoutHTML string

var layout = template.Must(template.New("layout").Parse(layoutHTML))

const (
	// Content security policies. Other sites may frame only the read-only pages, where clickjacking can do no harm.
	framed = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
	unframed = framed + "; frame-ancestors 'none'"
)

// mediaTypes replaces package mime, whose results depend on the host. Browsers refuse a script with the wrong type.
var mediaTypes = map[string]string{
	".css":  "text/css; charset=utf-8",
	".html": "text/html; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".svg":  "image/svg+xml",
}

// Routes returns the handler for each path. A page's script reads the board's name from the page's URL.
func Routes() map[string]http.Handler {
	return map[string]http.Handler{
		"/":                file("index.html", framed),
		"/b/:board":        file("board.html", framed),
		"/b/:board/play":   page{Title: "Play", Root: "../../", Asset: "quiz/play"},
		"/b/:board/host":   page{Title: "Host", Root: "../../", Asset: "quiz/host"},
		"/b/:board/score":  page{Title: "Enter scores", Root: "../../", Asset: "score/score"},
		"/console":         page{Title: "Console", Asset: "console/console"},
		"/embed.js":        file("embed.js", unframed),
		"/client.js":       script(bundle("client.js")),
		"/score-worker.js": file("score-worker.js", unframed),
		"/assets/*file":    http.HandlerFunc(asset),
	}
}

// A page is layout.html with its fields filled in. The page's script builds the content.
type page struct {
	Title string
	Root  string // the relative URL of the server's root, so that a proxy may serve Rankcast under a path
	Asset string // the page's script and style sheet under assets, without the extension
}

func (p page) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	setSecurityHeaders(w.Header(), unframed)
	var body bytes.Buffer
	if err := layout.Execute(&body, p); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	serveContent(w, r, ".html", body.Bytes())
}

func asset(w http.ResponseWriter, r *http.Request) {
	// An embedded file system refuses any name with a ".." element, so no path leaves the folder.
	file("assets/"+strings.TrimPrefix(r.URL.Path, "/assets/"), unframed)(w, r)
}

// file serves one embedded file. It never lists a folder, because ReadFile fails on one.
func file(name, policy string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		setSecurityHeaders(w.Header(), policy)
		body, err := static.ReadFile("static/" + name)
		if err != nil {
			http.NotFound(w, r)
			return
		}
		serveContent(w, r, path.Ext(name), body)
	}
}

func setSecurityHeaders(header http.Header, policy string) {
	header.Set("Access-Control-Allow-Origin", "*")
	header.Set("Cross-Origin-Resource-Policy", "cross-origin")
	header.Set("Content-Security-Policy", policy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "no-referrer")
}

func serveContent(w http.ResponseWriter, r *http.Request, extension string, body []byte) {
	sum := sha256.Sum256(body)
	w.Header().Set("Content-Type", mediaTypes[extension])
	w.Header().Set("Cache-Control", "no-cache")
	w.Header().Set("ETag", fmt.Sprintf(`"%x"`, sum[:12]))
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(body))
}
