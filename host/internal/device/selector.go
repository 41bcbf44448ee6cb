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
	// maxIndex is the last card that a PCI domain has a bus for.
	maxIndex = 255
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
	for _, word := range strings.FieldsFunc(strings.ToLower(text), isSeparator) {
		identity, isIdentity := parseIdentity(word)
		switch indexes := indexesPattern.FindStringSubmatch(word); {
		case isIdentity:
			s.identities = append(s.identities, identity)
		case indexes != nil:
			first, _ := strconv.Atoi(indexes[1])
			last, _ := strconv.Atoi(cmp.Or(indexes[2], indexes[1]))
			if last < first || last > maxIndex {
				return s, fmt.Errorf("%q is not a rising range of indexes up to %d", word, maxIndex)
			}
			for index := first; index <= last; index++ {
				s.keys = append(s.keys, strconv.Itoa(index))
			}
		case word == cpuKey:
			s.keys = append(s.keys, word)
		case word == allKey:
			s.all = true
		default:
			return s, fmt.Errorf("%q is not an index, a range, a PCI address, a UUID, %q or %q", word, cpuKey, allKey)
		}
	}
	return s, nil
}

func isSeparator(r rune) bool { return r == ',' || unicode.IsSpace(r) }

// IsDefault reports whether the selector names no device.
func (s Selector) IsDefault() bool { return len(s.keys)+len(s.identities) == 0 }

func (s Selector) hasIndex() bool {
	return slices.ContainsFunc(s.keys, func(key string) bool { return key != cpuKey })
}

func (s Selector) onlyCPU() bool {
	return len(s.keys) > 0 && !s.hasIndex() && len(s.identities) == 0 && !s.all
}

// parseIdentity spells a PCI address or a UUID as [sdk.Device] does.
func parseIdentity(word string) (string, bool) {
	if parts := pciPattern.FindStringSubmatch(word); parts != nil {
		return cmp.Or(parts[1], "0000") + ":" + parts[2] + cmp.Or(parts[3], ".0"), true
	}
	if parts := uuidPattern.FindStringSubmatch(word); parts != nil {
		return parts[1], true
	}
	return "", false
}

// Identifies reports whether the text is the device's PCI address or UUID, in any usual spelling.
func Identifies(text string, view sdk.Device) bool {
	identity, found := parseIdentity(strings.ToLower(text))
	return found && (identity == view.PCIAddress || identity == view.UUID)
}
