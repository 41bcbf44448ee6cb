package tui

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/hashicorp/go-hclog"

	"github.com/adit-miner/adit/host/internal/logging"
	"github.com/adit-miner/adit/host/internal/state"
	"github.com/adit-miner/adit/host/internal/state/statetest"
)

func oneWarning(int) []logging.Line {
	return []logging.Line{{Level: hclog.Warn, Text: "2027-01-02 03:04:05 [WARN]  too [very] hot"}}
}

func wantLines(t *testing.T, screen string, patterns ...string) {
	t.Helper()
	screen = ansi.Strip(screen)
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)" + strings.ReplaceAll(pattern, " ", " +")).MatchString(screen) {
			t.Errorf("no %s in\n%s", pattern, screen)
		}
	}
}

func TestMining(t *testing.T) {
	scene := &Mining{Header: Header{"1.2", "rig7"}, Log: oneWarning, Snapshot: statetest.Rig}
	screen := frame(scene, 160, 40)
	wantLines(t, screen,
		`adit 1.2 rig7 up 48m30s`, `30.50 MH/s etchash 0.00 H/s scrypt 54 accepted 2 rejected 1 stale 1 invalid 122 W`,
		`cuda 0 First Card etchash mining 30.50 MH/s 54/2/1/1 60 °C 70 % 122 W 250.00 kH/J$`,
		`cuda 1 <img.* preparing 0.00 H/s 0/0/0/0 - - - -\n └ █{8}░{12} 40% tuning$`, `└ no pool has work$`,
		`one.example:3333 wallet.rig down .*\n └ \*\*\* is wrong`, `two.example:4444 wallet.rig active 4 54/2/1/1 25.0 ms$`,
		`30.50 MH/s │ ⠈⠉+$`, `─ etchash, last 20s`, `─ scrypt, last 20s`, `^ 03:04:05 warning: too \[very\] hot$`,
	)
	if strings.Contains(screen, "\x1b[2J") {
		t.Error("a name has cleared the screen")
	}
	wantLines(t, frame(scene, 80, 24), `cuda 0 .*mining 30.50 MH/s 54/2/1/1 60 °C 122 W 250.00 kH/J$`, `two.example:4444 .*active`, `too \[very\] hot`)
}

func TestALargeRigInASmallTerminal(t *testing.T) {
	snapshot := statetest.Rig()
	snapshot.Pools[1].URL = "stratum+tls://a-long-name.europe.two.example:4444"
	mining, tuning := snapshot.Devices[0], snapshot.Devices[1]
	scene := &Mining{Log: oneWarning, Snapshot: func() state.Snapshot { return snapshot }}
	fill := func(devices ...state.Device) {
		snapshot.Devices = devices
		for i := range devices {
			devices[i].Index = i
		}
	}
	fill(slices.Repeat([]state.Device{tuning}, 8)...)
	wantLines(t, frame(scene, 80, 24), `cuda 7 .*preparing 40% 0.00 H/s`, `:4444 .*active`, `too \[very\] hot`)

	fill(append(slices.Repeat([]state.Device{mining}, 18), tuning)...)
	wantLines(t, frame(scene, 80, 24), `cuda 8 .*\n cuda 18 .*preparing.*\n and 9 more$`, `:4444 .*active`, `too \[very\] hot`)
	wantLines(t, frame(scene, 44, 40), `cuda 17 mining 30.50 MH/s 60 °C$`, `a-long-name.*… active$`)
}

func TestScenesFitAnyTerminal(t *testing.T) {
	bench := &Bench{Log: oneWarning}
	bench.Add("scrypt", "cpu", strings.Repeat("宽", 99))
	for _, scene := range []Scene{&Mining{Log: oneWarning, Snapshot: statetest.Rig}, bench} {
		for _, width := range []int{4, 13, 40, 81, 400} {
			for height := 1; height < 40; height += 3 {
				lines := strings.Split(frame(scene, width, height), "\n")
				for _, line := range lines {
					if len(lines) > height || ansi.StringWidth(line) > width {
						t.Fatalf("%T at %d×%d has %d lines, among them %q", scene, width, height, len(lines), line)
					}
				}
			}
		}
	}
}

func TestGraphHasASampleASecond(t *testing.T) {
	snapshot := statetest.Rig()
	scene := &Mining{}
	for snapshot.Uptime = 0; snapshot.Uptime < time.Hour; snapshot.Uptime += sampleTime / 2 {
		scene.record(snapshot.Uptime, map[string]state.Totals{"scrypt": {Rate: snapshot.Uptime.Seconds()}})
	}
	if rates := scene.rates["scrypt"]; len(rates) != maxSamples || rates[0] != 3300 || rates[maxSamples-1] != 3599 {
		t.Errorf("kept %v", rates)
	}
	if got := fmt.Sprintf("%c", plot([]float64{0, 0, 8, 8}, 8, 6, 3, 2)); got != "[[    ⡏] [  ⣀ ⡇]]" {
		t.Errorf("a step up is drawn as %s", got)
	}
}

func TestBench(t *testing.T) {
	scene := &Bench{Log: oneWarning, Length: 10 * time.Second}
	add := func(algorithm string) *Measurement { return scene.Add(algorithm, "cuda 0", "A Card") }
	card := statetest.Rig().Devices[0]
	add("done").End(card, nil)
	add("broken").End(card, errors.New("no"))
	card.Measured = state.Span{Hashes: 1, Duration: 5 * time.Second}
	add("half").Observe(card)
	add("early").Observe(statetest.Rig().Devices[1])
	add("late")
	wantLines(t, frame(scene, 120, 24),
		`2 of 5 measured`, `done cuda 0 A Card 30.50 MH/s 122 W 250.00 kH/J done$`, `broken cuda 0 A Card failed$`,
		`half .* 30.50 MH/s .* 50% measuring$`, `early .* 40% tuning$`, `late .* waiting$`,
	)
	wantLines(t, frame(scene, 80, 10), `half .* 50% measuring$`)
}
