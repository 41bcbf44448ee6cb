package device

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/adit-miner/adit/sdk"
)

const (
	cpuKey = "cpu"
	allKey = "all"
)

var (
	indexesPattern = regexp.MustCompile(`^(\d{1,4})(?:-(\d{1,4}))?$`)
	// The domain has eight digits in nvidia-smi, and is left out by lspci.
	pciPattern  = regexp.MustCompile(`^(?:(?:0000)?([0-9a-f]{4}):)?([0-9a-f]{2}:[0-9a-f]{2})(\.[0-7])?$`)
	uuidPattern = regexp.MustCompile(`^(?:gpu-|mig-)?([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})$`)
)

// Selector is a value of -d. The zero Selector asks for the default devices.
type Selector struct {
	// all adds the default GPUs.
	all bool
	// keys are indexes and "cpu"; identities are PCI addresses and UUIDs, spelled as in [sdk.Device].
	keys, identities []string
}

// ParseSelector reads indexes, ranges, PCI addresses, UUIDs, "cpu" and "all".
func ParseSelector(text string) (Selector, error) {
	var s Selector
	for _, word := range splitList(strings.ToLower(text)) {
		if identity, found := parseIdentity(word); found {
			s.identities = append(s.identities, identity)
		} else if indexes := indexesPattern.FindStringSubmatch(word); indexes != nil {
			first, _ := strconv.Atoi(indexes[1])
			last, _ := strconv.Atoi(cmp.Or(indexes[2], indexes[1]))
			if last < first || last > maxIndex {
				return s, fmt.Errorf("%q is not a rising range of indexes up to %d", word, maxIndex)
			}
			for index := first; index <= last; index++ {
				s.keys = append(s.keys, strconv.Itoa(index))
			}
		} else if word == cpuKey {
			s.keys = append(s.keys, word)
		} else if word == allKey {
			s.all = true
		} else {
			return s, fmt.Errorf("%q is not an index, a range, a PCI address, a UUID, %q or %q", word, cpuKey, allKey)
		}
	}
	return s, nil
}

// maxIndex is the last card that a PCI domain has a bus for.
const maxIndex = 255

func (s Selector) isDefault() bool { return len(s.keys)+len(s.identities) == 0 }

func (s Selector) hasIndex() bool {
	return slices.ContainsFunc(s.keys, func(key string) bool { return key != cpuKey })
}

func (s Selector) onlyCPU() bool {
	return len(s.keys) > 0 && !s.hasIndex() && len(s.identities) == 0 && !s.all
}

func splitList(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}

func parseIdentity(word string) (string, bool) {
	if parts := pciPattern.FindStringSubmatch(word); parts != nil {
		return cmp.Or(parts[1], "0000") + ":" + parts[2] + cmp.Or(parts[3], ".0"), true
	}
	if parts := uuidPattern.FindStringSubmatch(word); parts != nil {
		return parts[1], true
	}
	return "", false
}

func hasIdentity(view sdk.Device, identity string) bool {
	return identity == view.PCIAddress || identity == view.UUID
}

// Values spreads a per-GPU setting over the GPUs in use, which are in index order, and returns
// the values by device ID. The list is one value for all; or one for each, with "_" or "*" for
// none; or ADDRESS=VALUE pairs with PCI addresses or UUIDs. A list of the wrong length is an
// error, because a card that drops out would shift its neighbours' settings.
func Values(list string, gpus []sdk.Device) (map[string]string, error) {
	words := splitList(list)
	if strings.Contains(list, "=") {
		return valuesByIdentity(words, gpus)
	}
	if len(words) == 1 {
		words = slices.Repeat(words, len(gpus))
	}
	if len(words) > 0 && len(words) != len(gpus) {
		return nil, sdk.Invalidf("%d values for %d GPUs; give one for all, one for each, or PCI-ADDRESS=VALUE pairs", len(words), len(gpus))
	}
	values := map[string]string{}
	for i, word := range words {
		if word != "_" && word != "*" {
			values[gpus[i].ID] = word
		}
	}
	return values, nil
}

// valuesByIdentity passes over absent cards, so that the others mine on with their own settings.
func valuesByIdentity(pairs []string, gpus []sdk.Device) (map[string]string, error) {
	values := map[string]string{}
	for _, pair := range pairs {
		key, value, _ := strings.Cut(pair, "=")
		identity, found := parseIdentity(strings.ToLower(key))
		if !found || value == "" {
			return nil, sdk.Invalidf("%q is not PCI-ADDRESS=VALUE or UUID=VALUE", pair)
		}
		for _, gpu := range gpus {
			if hasIdentity(gpu, identity) {
				values[gpu.ID] = value
			}
		}
	}
	return values, nil
}
