package main

import (
	"context"
	"fmt"
	"os"

	"github.com/chromedp/chromedp"
)

// waitForTextScript waits for a visible element, in the page or in its <rankcast-board>, that contains the wanted text,
// and returns its text. On a timeout it throws the page's text. chromedp.Poll would violate the pages' content security
// policy.
const waitForTextScript = `(async (selector, want, deadline) => {
	while (performance.now() < deadline) {
		await new Promise(requestAnimationFrame);
		const roots = [document, document.querySelector("rankcast-board")?.shadowRoot ?? document];
		const found = roots.flatMap((root) => [...root.querySelectorAll(selector)])
			.find((node) => node.checkVisibility() && node.textContent.includes(want));
		if (found) return found.textContent;
	}
	throw new Error(document.body.innerText);
})(%q, %q, performance.now() + %d)`

// A visit is a page, with the text that one of its elements has once the page has drawn its data.
type visit struct{ what, path, selector, want string }

// pages times those of a plain board.
func (t *interfaceTimer) pages(ctx context.Context, r *runner) error {
	middle, _ := t.halfway(ctx)
	_, tenth := t.at(leaders - 1)
	players := count(len(t.standings)) + " players"
	search := func(text string) action {
		return script(fmt.Sprintf(`document.querySelector("[type=search]").value = %q; document.querySelector("[role=search]").requestSubmit()`, text))
	}
	return t.browse(ctx, r, []visit{
		{"The board", "/b/arcade", "tbody tr:last-child .badge", count(tenth)},
		{"The board, with one's own row", "/b/arcade?me=" + middle.Player, ".you .badge", count(middle.Rank)},
		{"Console: the boards", "/console", ".boards li", "arcade"},
		{"Console: charts", "/console#/arcade/charts", ".note", players + " by score"},
		{"Console: embed", "/console#/arcade/embed", "tbody tr:last-child .badge", count(tenth)},
		{"Console: players", "/console#/arcade/players", ".note", "top 25 of " + players},
	}, func(ctx context.Context) {
		t.see(ctx, "Console: search for a name in vain", search("nobody"), ".note", "0 found")
		t.see(ctx, "Console: search for an id", search(middle.Player), ".list .badge", count(middle.Rank))
	})
}

// contestPages times those of a contest that is under way.
func (t *interfaceTimer) contestPages(ctx context.Context, r *runner) error {
	middle := playerID(len(t.board.scores) / 2)
	return t.browse(ctx, r, []visit{
		{"A league group", "/b/contest?group_of=" + middle, "tbody bdi", middle},
		{"The teams", "/b/contest?of=teams", "tbody bdi", "red"},
		{"A team's members", "/b/contest?team=red", "tbody bdi", playerID(leaders - 1)},
		{"The scorekeeper's page", "/b/contest/score", "h2", "Entries"},
		{"Console: scores", "/console#/contest/scores", "[aria-label=Scores] li", "Strike"},
		{"Console: audit", "/console#/contest/audit", "li", "admin"},
	}, func(context.Context) {})
}

type action = chromedp.Action[chromedp.Void]

func script(code string) action { return chromedp.Evaluate[chromedp.Void](code) }

// browse times each visit in a browser that is already running, from navigation on. Each round then calls onLast, on the last page.
func (t *interfaceTimer) browse(ctx context.Context, r *runner, visits []visit, onLast func(context.Context)) error {
	ctx, closeBrowser := chromedp.NewContext(ctx, chromedp.WithAllocatorOptions(
		chromedp.ExecPath(os.Getenv("CHROMIUM")), chromedp.DisableGPU,
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), // it calls no other host
		// As in the pages' own tests, it draws no toolbar.
		chromedp.Flag("disable-features", "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,InitialWebUI,WebUIReloadButton,PreloadTopChromeWebUI"),
	))
	defer closeBrowser()
	defer func() { // a browser that is killed leaves a temporary folder behind
		ctx, cancel := context.WithTimeout(ctx, ioTimeout)
		defer cancel()
		_ = chromedp.Cancel(ctx) // failing that, it is killed
	}()
	open := func(path string) action { return chromedp.Navigate(t.node.URL() + path) }
	unlock := script(fmt.Sprintf(`sessionStorage["rankcast.admin-key"] = %q`, adminKey))
	if err := chromedp.Do(ctx, open("/console"), unlock); err != nil {
		return fmt.Errorf("opening the console in Chromium, which CHROMIUM may name: %w", err)
	}
	return t.repeat(r.Rounds, func() {
		for _, v := range visits {
			// A change of fragment alone would load nothing.
			t.do(func() error { return chromedp.Do(ctx, open("/healthz")) })
			t.see(ctx, v.what, open(v.path), v.selector, v.want)
		}
		onLast(ctx)
	})
}

// see times from an action until an element has a text.
func (t *interfaceTimer) see(ctx context.Context, what string, act action, selector, want string) {
	t.time("Page", what, want, func() ([]byte, error) {
		ctx, cancel := context.WithTimeout(ctx, 2*ioTimeout)
		defer cancel()
		if err := chromedp.Do(ctx, act); err != nil {
			return nil, err
		}
		text, err := chromedp.Run(ctx, chromedp.Evaluate[string](fmt.Sprintf(waitForTextScript, selector, want, ioTimeout.Milliseconds()), chromedp.EvalAwaitPromise))
		return []byte(text), err
	})
}
