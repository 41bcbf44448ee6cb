// Package tui draws the live views of mining and of a benchmark in a terminal.
package tui

import (
	"context"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"
)

const (
	redrawInterval = time.Second
	// framesPerSecond is how often the renderer looks for a new frame. Each look wakes the process.
	framesPerSecond = 4
)

// Scene draws itself as lines. What does not fit the size is cut off.
type Scene interface {
	Draw(width, height int) []string
}

// Terminal is where a scene is shown. Keys come from standard input.
type Terminal struct {
	Console io.Writer
	NoColor bool
	// Quit is called when the operator asks to stop. It should end the context of Show.
	Quit func()
}

// Available reports whether a person is at a terminal that has the keys and all the outputs.
func Available(outputs ...io.Writer) bool {
	for _, stream := range append(outputs, os.Stdin) {
		if file, isFile := stream.(*os.File); !isFile || !term.IsTerminal(int(file.Fd())) {
			return false
		}
	}
	return canDraw()
}

// Show fills the terminal with the scene until ctx ends, and leaves the terminal as it found it.
func (t Terminal) Show(ctx context.Context, scene Scene) error {
	options := []tea.ProgramOption{tea.WithOutput(t.Console), tea.WithFPS(framesPerSecond), tea.WithoutSignalHandler()}
	if t.NoColor {
		options = append(options, tea.WithColorProfile(colorprofile.ASCII))
	}
	program := tea.NewProgram(&model{scene: scene, quit: t.Quit}, options...)

	// No signal may end the process while the terminal is raw. The caller acts on these two.
	stops := make(chan os.Signal, 1)
	signal.Notify(stops, os.Interrupt, syscall.SIGTERM)
	defer signal.Stop(stops)
	dumps, allowDumps := signal.NotifyContext(context.Background(), syscall.SIGQUIT)
	defer func() {
		asked := dumps.Err() != nil
		allowDumps()
		if self, err := os.FindProcess(os.Getpid()); asked && err == nil {
			_ = self.Signal(syscall.SIGQUIT)
		}
	}()

	defer context.AfterFunc(ctx, program.Quit)()
	defer context.AfterFunc(dumps, program.Quit)()
	_, err := program.Run()
	return err
}

type model struct {
	scene         Scene
	quit          func()
	width, height int
	// frame is kept because bubbletea asks for the view after every message.
	frame string
}

type tick struct{}

func nextTick() tea.Cmd { return tea.Tick(redrawInterval, func(time.Time) tea.Msg { return tick{} }) }

func (*model) Init() tea.Cmd { return nextTick() }

func (m *model) Update(message tea.Msg) (tea.Model, tea.Cmd) {
	switch message := message.(type) {
	case tea.KeyPressMsg:
		switch message.String() {
		case "q", "Q", "ctrl+c":
			m.quit()
		case "ctrl+l":
			return m, tea.ClearScreen
		}
	case tea.WindowSizeMsg:
		m.width, m.height = message.Width, message.Height
		m.frame = frame(m.scene, m.width, m.height)
	case tick:
		m.frame = frame(m.scene, m.width, m.height)
		return m, nextTick()
	}
	return m, nil
}

func (m *model) View() tea.View {
	view := tea.NewView(m.frame)
	view.AltScreen = true
	return view
}

// frame draws a scene within a margin of one column.
func frame(scene Scene, width, height int) string {
	width = max(width-2, 1)
	lines := scene.Draw(width, height)
	lines = lines[:min(len(lines), height)]
	for i, line := range lines {
		lines[i] = " " + ansi.Truncate(line, width, "…")
	}
	return strings.Join(lines, "\n")
}
