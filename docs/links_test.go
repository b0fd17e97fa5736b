package docs_test

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

var (
	codeBlock    = regexp.MustCompile("(?s)```.*?```")
	relativeLink = regexp.MustCompile(`\]\(([^):]*?)(#[^)]*)?\)`)
	heading      = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation  = regexp.MustCompile(`[^\pL\pN _-]`)
)

// withoutCode drops code blocks, whose text can look like a link or a heading.
func withoutCode(text string) string { return codeBlock.ReplaceAllString(text, "") }

// anchors returns the fragment that GitHub gives each heading of a page.
func anchors(text string) (all []string) {
	for _, title := range heading.FindAllStringSubmatch(withoutCode(text), -1) {
		words := punctuation.ReplaceAllString(strings.ToLower(title[1]), "")
		all = append(all, "#"+strings.ReplaceAll(words, " ", "-"))
	}
	return all
}

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	eachPage(t, func(t *testing.T, path, text string) {
		for _, link := range relativeLink.FindAllStringSubmatch(withoutCode(text), -1) {
			target, fragment := path, link[2]
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(path), link[1])
			}
			if assert.FileExists(t, target) && fragment != "" {
				assert.Contains(t, anchors(read(t, target)), fragment, target)
			}
		}
	})
}
