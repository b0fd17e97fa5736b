package web

import (
	"net/http"
	"path"
	"strings"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/web/pages"
)

// router is shared by all servers. Gin prints each route that it is given unless its mode, which is global,
// says not to. So the router is built during initialization, when the program cannot yet depend on the mode.
var router = newRouter()

func newRouter() *gin.Engine {
	defer gin.SetMode(gin.Mode())
	gin.SetMode(gin.ReleaseMode)

	router := gin.New()
	router.ForwardedByClientIP = false                             // call.address reads the header, because gin ignores an address with a port
	router.UseEscapedPath, router.UnescapePathValues = true, false // gin would read + as a space
	router.HandleMethodNotAllowed = true
	router.RedirectTrailingSlash = false // a redirect would make DELETE /v1/boards/game/$UNSET delete the board

	router.Use(measure)
	for i, r := range new(Server).Routes() {
		router.Match(r.methods, r.Path, func(g *gin.Context) {
			c := callOf(g)
			c.serve(&c.server.routes[i])
		})
	}
	for pattern, page := range pages.Routes() {
		router.Match([]string{http.MethodGet, http.MethodHead}, pattern, gin.WrapH(page))
	}
	router.NoRoute(func(g *gin.Context) { callOf(g).noRoute() })
	router.NoMethod(func(g *gin.Context) { callOf(g).otherMethod() })
	return router
}

// measure counts and times every request, whether or not it has a route.
func measure(g *gin.Context) {
	began := time.Now()
	defer func() {
		callOf(g).server.Metrics.Answered(g.Request.Method, g.FullPath(), g.Writer.Status(), time.Since(began))
	}()
	g.Next()
}

// ServeHTTP implements http.Handler.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !strings.HasPrefix(r.URL.Path, "/") { // http.StripPrefix removed the whole path, or a prefix that ends in a slash
		if original, _, _ := strings.Cut(r.RequestURI, "?"); r.URL.Path == "" && !strings.HasSuffix(original, "/") {
			redirect(w, r, "./"+path.Base(original)+"/") // the home page's relative links need the slash
			return
		}
		r = r.Clone(r.Context())
		r.URL.Path, r.URL.RawPath = "/"+r.URL.Path, "/"+r.URL.EscapedPath()
	}
	c := &call{server: s}
	c.writer = writer{w, c}
	router.ServeHTTP(&c.writer, r)
}

// redirect sends a relative URL as it is. http.Redirect would resolve it against a path that has lost its prefix.
func redirect(w http.ResponseWriter, r *http.Request, relative string) {
	if r.URL.RawQuery != "" {
		relative += "?" + r.URL.RawQuery
	}
	w.Header().Set("Location", relative)
	w.WriteHeader(http.StatusTemporaryRedirect)
}

// noRoute redirects a page's address that has a trailing slash, which people often type, and refuses any other path.
func (c *call) noRoute() {
	asked := c.gin.Request.URL.EscapedPath()
	if page := strings.TrimRight(asked, "/"); page != asked && (strings.HasPrefix(page, "/b/") || pages.Routes()[page] != nil) {
		redirect(c.gin.Writer, c.gin.Request, strings.Repeat("../", len(asked)-len(page))+path.Base(page))
		c.gin.Writer.WriteHeaderNow()
		return
	}
	c.server.fail(c.gin, rank.CodeNoRoute.New("there is no route %.200q; the API is under /v1/boards", asked))
}

// otherMethod answers a browser's CORS preflight, and refuses any other method that the route lacks.
// It allows every origin, which is safe because a credential is never a cookie.
func (c *call) otherMethod() {
	g := c.gin
	allowed := g.Writer.Header().Get("Allow")
	if g.Request.Method != http.MethodOptions {
		c.server.fail(g, rank.CodeMethodNotAllowed.New("this route takes %s", strings.ReplaceAll(allowed, ", ", " or ")))
		return
	}
	g.Header("Access-Control-Allow-Origin", "*")
	g.Header("Access-Control-Allow-Methods", allowed)
	g.Header("Access-Control-Allow-Headers", "Authorization, Content-Type, If-Match, If-None-Match")
	g.Header("Access-Control-Max-Age", "86400")
	g.AbortWithStatus(http.StatusNoContent)
}
