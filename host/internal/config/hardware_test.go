package config

import (
	"strings"
	"testing"

	"github.com/adit-miner/adit/host/internal/hardware"
)

func TestHardwareFlags(t *testing.T) {
	const pool = "-a ethash -o pool.example:4444 -u wallet "
	want := hardware.Settings{StopCelsius: "72", StartCelsius: "62,_", PowerLimit: "0a:00.0=70%", CoreMHz: "1200", MemoryMHz: "5001"}
	for _, line := range []string{
		"--tstop 72 --tstart 62,_ --power-limit 0a:00.0=70% --lock-cclock 1200 --lock-mclock 5001",
		"--temperature-limit 72 --temperature-start 62,_ --pl=0a:00.0=70% --cclk 1200 --mclk 5001",
	} {
		if got := mustLoad(t, pool+line).Hardware; got != want {
			t.Errorf("%s: got %+v", line, got)
		}
	}
	wantRefusal(t, strings.Fields(pool+"--max-temp 176"), "from 30 to 120 °C")
}
