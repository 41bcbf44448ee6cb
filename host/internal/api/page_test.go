package api

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/adit-miner/adit/host/internal/source/sourcetest"
	"github.com/adit-miner/adit/host/internal/state"
	"github.com/adit-miner/adit/host/internal/state/statetest"
)

// tab is the page in a headless Chromium that can reach only loopback.
type tab struct {
	*testing.T
	ctx context.Context
}

func openTab(t *testing.T) tab {
	program, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("install chromium to test the web page")
	}
	ctx, cancel := context.WithTimeout(context.Background(), 3*sourcetest.Patience)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program), chromedp.DisableGPU, chromedp.WSURLReadTimeout(sourcetest.Patience),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.Flag("no-proxy-server", true),
	)...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return tab{t, ctx}
}

func (t tab) do(steps ...chromedp.Action[chromedp.Void]) {
	t.Helper()
	if err := chromedp.Do(t.ctx, steps...); err != nil {
		t.Fatal(err)
	}
}

func (t tab) eval(expression string) string {
	t.Helper()
	value, err := chromedp.Run(t.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	if err != nil {
		t.Fatalf("%s: %v", expression, err)
	}
	return value
}

func (t tab) want(expression, want string) {
	t.Helper()
	if got := t.eval(expression); got != want {
		t.Errorf("%s is %s, want %s", expression, got, want)
	}
}

// await waits for text to be visible in an element, and returns all of the element's.
func (t tab) await(selector, text string) (shown string) {
	t.Helper()
	sourcetest.Eventually(t, text+" in "+selector, func() bool {
		shown = t.eval(fmt.Sprintf("(e => e?.checkVisibility() ? e.innerText : '')(document.querySelector(%q))", selector))
		return strings.Contains(shown, text)
	})
	return shown
}

func TestPage(t *testing.T) {
	page, s := openTab(t), serve(t, token)
	page.do(chromedp.Navigate(s.url))

	s.wantAll(page.await("#tiles", "30.50 MH/s"), "etchash", "scrypt", "54", "2 rejected, 1 stale, 1 invalid", "122 W", "60 °C")
	s.wantAll(page.await("#devices", "First Card"), "etchash on cuda 0", "250.00 kH/J", "tuning 40 %", "no pool has work", statetest.Awkward)
	s.wantAll(page.await("#pools", "two.example"), "down", "active", "*** is wrong "+statetest.Awkward, "2 × "+statetest.Awkward, "25 ms")
	s.wantAll(page.await("#plugins", "ethash"), statetest.Awkward, "adit-plugin-junk", "broken")
	page.want(`document.querySelector("#markup")`, "null")
	page.want(`performance.getEntriesByType("resource").filter(e => !e.name.startsWith(origin) || e.responseStatus != 200).map(e => e.name)`, "")

	// The page follows the rig, and the graph grows by what the server has recorded.
	later := statetest.Rig()
	later.Time, later.Uptime, later.Devices[0].Rate = later.Time.Add(150*time.Second), later.Uptime+150*time.Second, 10e6
	s.set(later)
	page.await("#devices", "10.00 MH/s")
	if line := page.eval(`document.querySelector(".line").getAttribute("d")`); !strings.HasPrefix(line, "M500.0 23.8") || !strings.HasSuffix(line, "L1000.0 75.0") {
		t.Errorf("30.5 and then 10 MH/s are drawn as %s", line)
	}

	const background = "getComputedStyle(document.body).backgroundColor"
	for scheme, colour := range map[string]string{"light": "rgb(244, 245, 247)", "dark": "rgb(15, 18, 22)"} {
		media := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}}
		if _, err := chromedp.Call(page.ctx, emulation.SetEmulatedMedia, media); err != nil {
			t.Fatal(err)
		}
		page.want(background, colour)
	}

	page.want(`document.querySelector("#devices button").checkVisibility()`, "false")
	page.do(chromedp.SendKeys(chromedp.CSS("#token"), token[:5]), chromedp.Click(chromedp.CSS("#devices button")))
	page.await("#refusal", "the token is wrong")
	page.do(chromedp.SendKeys(chromedp.CSS("#token"), token[5:]), chromedp.Click(chromedp.CSS("#devices button")))
	sourcetest.Eventually(t, "the pause", func() bool { return s.obeyed() == "pause 0000:0a:00.0" })
	page.do(chromedp.Click(chromedp.CSS("#pools button")))
	sourcetest.Eventually(t, "the switch", func() bool { return strings.HasSuffix(s.obeyed(), ", switch 0") })

	// Only a pause that the page can lift is offered for resuming.
	for _, pause := range []struct{ reason, button string }{{"too hot; " + pauseReason, "Resume"}, {"still too hot", "Pause"}} {
		paused := statetest.Rig()
		paused.Devices[0].Status, paused.Devices[0].Reason = state.Paused, pause.reason
		s.set(paused)
		page.await("#devices", pause.reason)
		page.want(`document.querySelector("#devices button").textContent`, pause.button)
	}

	page.do(chromedp.EmulateViewport(320, 640, chromedp.EmulateMobile))
	page.want("document.documentElement.scrollWidth", "320")

	s.stop()
	page.await("#offline", "adit does not answer")
}
