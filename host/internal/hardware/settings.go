package hardware

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/go-hclog"

	"github.com/adit-miner/adit/host/internal/device"
	"github.com/adit-miner/adit/sdk"
)

// Settings are the operator's wishes, as typed. Each is empty, one value for every GPU, a list
// with a value for each GPU in order, or a list of ID=VALUE with PCI addresses or UUIDs.
type Settings struct {
	StopCelsius, StartCelsius string
	PowerLimit                string
	CoreMHz, MemoryMHz        string
}

// wishes are the settings of one card. The zero value of a field leaves it alone.
type wishes struct {
	stop, start, power, core, memory amount
}

func (w wishes) guards() bool {
	return w.stop.number != never && (w.stop.number != 0 || w.start.number != 0)
}

func (w wishes) adjusts() bool {
	return w.power.number != 0 || w.core.number != 0 || w.memory.number != 0
}

type amount struct {
	number  float64
	percent bool
}

// never is the stop temperature that "off" stands for.
var never = math.Inf(1)

// setting describes one field of [Settings].
type setting struct {
	flag, text  string
	unit        string
	least, most float64
	field       func(*wishes) *amount
}

func (s Settings) each() []setting {
	return []setting{
		{"tstop", s.StopCelsius, "°C", 30, 120, func(w *wishes) *amount { return &w.stop }},
		{"tstart", s.StartCelsius, "°C", 20, 119, func(w *wishes) *amount { return &w.start }},
		{"power-limit", s.PowerLimit, "W", 10, 5000, func(w *wishes) *amount { return &w.power }},
		{"lock-cclock", s.CoreMHz, "MHz", 100, 50000, func(w *wishes) *amount { return &w.core }},
		{"lock-mclock", s.MemoryMHz, "MHz", 100, 50000, func(w *wishes) *amount { return &w.memory }},
	}
}

// Checker returns the parser of a setting's flag, which finds the mistakes that show without a card.
func Checker(flag string) func(text string) (string, error) {
	all := Settings{}.each()
	s := all[slices.IndexFunc(all, func(s setting) bool { return s.flag == flag })]
	return func(text string) (string, error) {
		s.text = text
		_, err := s.parse()
		return text, err
	}
}

// resolve gives each GPU its wishes.
func (s Settings) resolve(gpus []sdk.Device, log hclog.Logger) ([]wishes, error) {
	all := make([]wishes, len(gpus))
	for _, setting := range s.each() {
		entries, err := setting.parse()
		if err == nil {
			err = setting.assign(entries, gpus, all, log)
		}
		if err != nil {
			return nil, sdk.Invalidf("--%s: %w", setting.flag, err)
		}
	}
	return all, nil
}

// entry is one element of a list. Its id is empty in a list that goes by position.
type entry struct {
	id string
	amount
}

func (s setting) parse() ([]entry, error) {
	if strings.TrimSpace(s.text) == "" {
		return nil, nil
	}
	var entries []entry
	for element := range strings.SplitSeq(strings.ToLower(s.text), ",") {
		id, value, keyed := strings.Cut(element, "=")
		if !keyed {
			id, value = "", element
		}
		amount, err := s.parseAmount(strings.TrimSpace(value))
		if err != nil {
			return nil, err
		}
		entries = append(entries, entry{strings.TrimSpace(id), amount})
		if keyed != (entries[0].id != "") {
			return nil, errors.New("name the card of every value, as in 0000:0a:00.0=VALUE, or of none")
		}
	}
	return entries, nil
}

func (s setting) parseAmount(text string) (amount, error) {
	switch {
	case text == "_", text == "*", text == "0": // Rigel's, lolMiner's and T-Rex's way to skip a card
		return amount{}, nil
	case text == "off" && s.flag == "tstop":
		return amount{number: never}, nil
	}
	digits, percent := strings.CutSuffix(text, "%")
	digits = strings.TrimRight(digits, " "+strings.ToLower(s.unit))
	number, err := strconv.ParseFloat(digits, 64)
	isOffset := strings.HasPrefix(text, "+") // Other miners take those, and as a lock it would cripple the card.
	if err != nil || isOffset || percent && s.unit != "W" || !(number >= s.least && number <= s.most) {
		return amount{}, fmt.Errorf("%q is not a number from %g to %g %s", text, s.least, s.most, s.unit)
	}
	return amount{number, percent}, nil
}

func (s setting) assign(entries []entry, gpus []sdk.Device, all []wishes, log hclog.Logger) error {
	switch {
	case !slices.ContainsFunc(entries, func(e entry) bool { return e.number != 0 }):
	case len(gpus) == 0:
		if entries[0].number != never {
			return errors.New("it applies to GPUs, and none is selected")
		}
	case entries[0].id != "":
		return s.assignByIdentity(entries, gpus, all, log)
	case len(entries) == 1 || len(entries) == len(gpus):
		for i := range gpus {
			*s.field(&all[i]) = entries[i%len(entries)].amount
		}
	default:
		// If a card has dropped off the bus, its neighbours must not inherit its settings.
		return fmt.Errorf("%d values for %d selected GPUs; to be safe from a missing card, name each, as in %s=VALUE",
			len(entries), len(gpus), gpus[0].ID)
	}
	return nil
}

func (s setting) assignByIdentity(entries []entry, gpus []sdk.Device, all []wishes, log hclog.Logger) error {
	matched := false
	for _, e := range entries {
		i := slices.IndexFunc(gpus, func(gpu sdk.Device) bool { return device.Identifies(e.id, gpu) })
		if i < 0 {
			log.Warn("a setting names a card that is absent or not selected", "flag", "--"+s.flag, "card", e.id)
			continue
		}
		*s.field(&all[i]), matched = e.amount, true
	}
	if !matched {
		return fmt.Errorf("it names no selected GPU; name them by PCI address or UUID, such as %s", gpus[0].ID)
	}
	return nil
}
