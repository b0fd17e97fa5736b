package pages

import (
	"net/http"
	"path"
	"regexp"
)

var (
	importLine    = regexp.MustCompile(`(?m)^import \{[^}]*\} from "(\.[^"]+)";\n`)
	exportKeyword = regexp.MustCompile(`(?m)^export `)
)

// bundle returns a module with the modules that it imports written in place. They then share one scope, so they must
// not rename what they import, or use a top-level name twice.
func bundle(name string) []byte {
	included := map[string]bool{}
	var inline func(name string) []byte
	inline = func(name string) []byte {
		source, err := static.ReadFile("static/" + name)
		if err != nil {
			panic(err) // the files are part of the program
		}
		return importLine.ReplaceAllFunc(source, func(line []byte) []byte {
			imported := path.Join(path.Dir(name), string(importLine.FindSubmatch(line)[1]))
			if included[imported] {
				return nil
			}
			included[imported] = true
			return exportKeyword.ReplaceAll(inline(imported), nil)
		})
	}
	return inline(name)
}

func script(source []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		setSecurityHeaders(w.Header(), unframed)
		serveContent(w, r, ".js", source)
	}
}
