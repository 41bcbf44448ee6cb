//go:build bench && linux

package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// logLine has those fields of adit's log that are measured by.
type logLine struct {
	Level   string    `json:"@level"`
	Message string    `json:"@message"`
	Time    time.Time `json:"@timestamp"`
	URL     string    `json:"url"`
	Job     string    `json:"job"`
	After   string    `json:"after"`
	Pid     int       `json:"pid"`
	Error   string    `json:"error"`
}

// parseLog takes a line that is not JSON, such as one about bad usage, for an error.
func parseLog(text []byte) (lines []logLine) {
	for raw := range bytes.Lines(text) {
		var line logLine
		if err := json.Unmarshal(raw, &line); err != nil && line.Message == "" {
			line = logLine{Level: "error", Message: string(bytes.TrimSpace(raw))}
		}
		lines = append(lines, line)
	}
	return lines
}

// execution is a finished run of adit.
type execution struct {
	wall, cpu seconds
	log       []logLine
	samples   []sample
}

// command returns adit with none of the user's settings.
func (s *suite) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, filepath.Join(s.home, "adit"), args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "ADIT_") })
	cmd.Env = append(cmd.Env, "ADIT_LOG_FORMAT=json", "ADIT_CACHE_DIR="+s.cacheDir)
	cmd.WaitDelay = time.Second
	return cmd
}

// execute runs adit to its end, and watches what it uses.
func (s *suite) execute(ctx context.Context, stdout io.Writer, args ...string) (execution, error) {
	var stderr bytes.Buffer
	cmd := s.command(ctx, args...)
	cmd.Stdout, cmd.Stderr = stdout, &stderr
	began := time.Now()
	if err := cmd.Start(); err != nil {
		return execution{}, err
	}
	stopWatching := watch(cmd.Process.Pid)
	err := cmd.Wait()
	e := execution{
		wall: seconds(time.Since(began).Seconds()),
		// These times include the plugins, which adit waits for.
		cpu:     seconds((cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()),
		samples: stopWatching(),
		log:     parseLog(stderr.Bytes()),
	}
	if err != nil {
		return e, cmp.Or(context.Cause(ctx), firstError(e.log), err)
	}
	return e, nil
}

// decode executes a command with --json.
func (s *suite) decode(ctx context.Context, result any, args ...string) (execution, error) {
	var stdout bytes.Buffer
	e, err := s.execute(ctx, &stdout, append(args, "--json")...)
	if err != nil {
		return e, err
	}
	return e, json.Unmarshal(stdout.Bytes(), result)
}

func firstError(log []logLine) error {
	for _, line := range log {
		switch {
		case line.Level != "error":
		case line.Error != "":
			return fmt.Errorf("%s: %s", line.Message, line.Error)
		default:
			return errors.New(line.Message)
		}
	}
	return nil
}
