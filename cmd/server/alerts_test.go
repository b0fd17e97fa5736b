package main_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/store/redisstore/redistest"
)

const alertRules, alertTests = "../../docs/alerts.yml", "../../docs/alerts_test.yml"

func textOf(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

func TestEveryAlertRulePassesItsTest(t *testing.T) {
	t.Parallel()
	tests := textOf(t, alertTests)
	for _, alert := range regexp.MustCompile(`alert: (\w+)`).FindAllStringSubmatch(textOf(t, alertRules), -1) {
		assert.Contains(t, tests, "alertname: "+alert[1]+"\n")
	}
	out, err := exec.CommandContext(t.Context(), "promtool", "test", "rules", alertTests).CombinedOutput()
	require.NoError(t, err, "%s", out)
}

func TestANodeExportsEverySeriesThatTheAlertRulesSelect(t *testing.T) {
	t.Parallel()
	redis := redistest.Start(t, "--appendonly", "no").URL()
	node := serve(t, "--redis", redis, "--database", filepath.Join(t.TempDir(), "scores.db"), "--consume", redis+"?stream=scores")
	node.admin.OK("PUT", "game", nil)
	node.admin.OK("POST", "game/scores", `{"player":"ann","score":1}`)
	scrape := node.admin.OK("GET", "/metrics", nil).Body

	selectors := regexp.MustCompile(`(rankcast_\w+)(?:\{(.*?")\})?`).FindAllStringSubmatch(textOf(t, alertRules), -1)
	require.NotEmpty(t, selectors)
	for _, selector := range selectors {
		assert.Regexp(t, `(?m)^`+selector[1]+`[ {]`, scrape)
		for _, label := range regexp.MustCompile(`(\w+)=(~?)"(.*?)"`).FindAllStringSubmatch(selector[2], -1) {
			values := []string{regexp.QuoteMeta(label[3])}
			if label[1] == "status" { // a healthy node has no 5xx
				values = []string{`\d+`}
			} else if label[2] == "~" {
				values = strings.Split(label[3], "|")
			}
			for _, value := range values {
				assert.Regexp(t, `(?m)^`+selector[1]+`\{.*\b`+label[1]+`="`+value+`"`, scrape)
			}
		}
	}

	lint := exec.CommandContext(t.Context(), "promtool", "check", "metrics")
	lint.Stdin = strings.NewReader(scrape)
	out, err := lint.CombinedOutput()
	require.NoError(t, err, "%s", out)
}
