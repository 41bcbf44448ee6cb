package config

import (
	"strings"
	"testing"

	"github.com/adit-miner/adit/host/internal/source/sourcetest"
)

func TestMonitoringFlags(t *testing.T) {
	load := func(line string) (*Options, error) {
		return Load(Command{Sections: Mining}, strings.Fields("-a scrypt -o pool.example:3333 -u wallet "+line))
	}
	for line, want := range map[string]API{
		"":                                     {},
		"-b 4067":                              {HTTP: "127.0.0.1:4067"},
		"-b 0":                                 {},
		"--api-bind [::1]:0":                   {HTTP: "[::1]:0"},
		"--api-bind http://localhost:4067/":    {HTTP: "localhost:4067"},
		"--api-bind-http 0.0.0.0:4067":         {HTTP: "0.0.0.0:4067"},
		"--apiport 8020":                       {HTTP: "127.0.0.1:8020"},
		"--api-port -3333":                     {HTTP: "127.0.0.1:3333"},
		"--api-claymore 127.0.0.1:-3333":       {Claymore: "127.0.0.1:3333"},
		"--api-ccminer 4068 --api-cgminer 402": {Ccminer: "127.0.0.1:4068", Cgminer: "127.0.0.1:402"},
		"--api-token 0123456789ab":             {Token: "0123456789ab"},
	} {
		if options, err := load(line); err != nil || options.API != want {
			t.Errorf("%s: got %+v, %v", line, options, err)
		}
	}
	for line, want := range map[string]string{
		"-b 0.0.0.0":              "want HOST:PORT",
		"-b 65536":                "want HOST:PORT",
		"--api-token 1234":        "want 12 to 256",
		"--api-listen":            "use --api-cgminer",
		"--api-allow W:127.0.0.1": "keeps no list of clients",
	} {
		_, err := load(line)
		sourcetest.WantError(t, err, want)
	}
	if options, err := load("--text-only"); err != nil || !options.Plain {
		t.Errorf("--text-only: got %+v, %v", options, err)
	}
}
