package logging

import (
	"io"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-hclog"
)

const (
	// consolePatience is how long a line may hold up whoever logged it.
	consolePatience = time.Second
	// maxBacklog is how many lines wait for a console that has stalled.
	maxBacklog = 1000
)

// console is the output that can stall: by Ctrl-S, a selection in a Windows console, a dead SSH
// session or a full pipe. Shares and the thermal guard must not wait for it. The log's lock guards it.
type console struct {
	writer io.Writer
	log    hclog.Logger
	// loggedAt is the time of the line that is being written, and belongs to its goroutine.
	loggedAt time.Time

	backlog atomic.Int32
	dropped int
	// lastDropped writes the latest of the dropped lines.
	lastDropped func()
	// written is closed once the latest line is out. It is nil before the first.
	written chan struct{}
}

// print calls write after all earlier ones, and waits for that unless the console has stalled.
func (c *console) print(write func()) {
	if c.backlog.Load() >= maxBacklog {
		c.dropped, c.lastDropped = c.dropped+1, write
		return
	}
	stalled := c.backlog.Add(1) > 1
	now, dropped, previous, written := time.Now(), c.dropped, c.written, make(chan struct{})
	c.dropped, c.written = 0, written
	go func() {
		if previous != nil {
			<-previous
		}
		c.loggedAt = now
		if dropped > 0 {
			c.log.Warn("the console was stalled, and has missed lines of the log", "count", dropped)
		}
		write()
		c.backlog.Add(-1)
		close(written)
	}()
	if !stalled {
		select {
		case <-written:
		case <-time.After(consolePatience):
		}
	}
}

// flush waits for the backlog. The log's last line is never dropped, as it may say why adit ends.
func (c *console) flush() {
	if c.written != nil {
		<-c.written
	}
	if c.dropped > 0 {
		c.dropped--
		c.print(c.lastDropped)
		<-c.written
	}
}
