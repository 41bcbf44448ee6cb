package logging

import (
	"github.com/hashicorp/go-hclog"
	"golang.org/x/time/rate"
)

// A Limited takes a burst of lines, and then so many a second.
const (
	limitedBurst = 20
	limitedRate  = 2
)

// Limited is a log for what others can cause in floods. It drops the lines that come too fast. The
// levels are kept apart, so that a flood of news hides no warning. It is safe for concurrent use.
type Limited struct {
	log     hclog.Logger
	budgets map[hclog.Level]*rate.Limiter
}

// Limit returns a Limited that writes to log.
func Limit(log hclog.Logger) Limited {
	l := Limited{log, map[hclog.Level]*rate.Limiter{}}
	for level := hclog.Trace; level <= hclog.Error; level++ {
		l.budgets[level] = rate.NewLimiter(limitedRate, limitedBurst)
	}
	return l
}

// Log is [hclog.Logger.Log].
func (l Limited) Log(level hclog.Level, message string, args ...any) {
	if l.budgets[level].Allow() {
		l.log.Log(level, message, args...)
	}
}
