package logging

import (
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hashicorp/go-hclog"
)

func TestStalledConsoleHoldsUpNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		unread, console := io.Pipe()
		log, _ := New(console, Options{Level: hclog.Info})
		began := time.Now()
		for i := range maxBacklog + 7 {
			log.Info("line", "number", i)
		}
		if waited := time.Since(began); waited != consolePatience {
			t.Errorf("logging waited for %v", waited)
		}

		time.Sleep(time.Hour)
		read := make(chan []byte)
		go func() {
			text, _ := io.ReadAll(unread)
			read <- text
		}()
		synctest.Wait()
		log.Info("after")
		log.Close()
		console.Close()

		lines := strings.Split(string(<-read), "\n")
		if len(lines) != maxBacklog+3 {
			t.Fatalf("the console has %d lines", len(lines))
		}
		for i, want := range []string{began.Add(consolePatience).Format(time.DateTime) + " [INFO]  line: number=999", "count=7", "after"} {
			if got := lines[maxBacklog-1+i]; !strings.HasSuffix(got, want) {
				t.Errorf("got %q, want %q", got, want)
			}
		}
	})
}

func TestStalledConsoleStillLearnsWhyTheProgramEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		unread, console := io.Pipe()
		log, _ := New(console, Options{Level: hclog.Info})
		for range maxBacklog + 7 {
			log.Info("line")
		}
		log.Error("the last word")
		go func() {
			log.Close()
			console.Close()
		}()

		text, _ := io.ReadAll(unread)
		end := strings.Join(strings.Split(string(text), "\n")[maxBacklog:], "\n")
		if !strings.Contains(end, "count=7") || !strings.HasSuffix(end, "the last word\n") {
			t.Errorf("the console ends with %q", end)
		}
	})
}
