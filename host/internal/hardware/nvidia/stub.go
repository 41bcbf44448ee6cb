//go:build !linux || !cgo

package nvidia

import (
	"errors"

	"github.com/adit-miner/adit/host/internal/hardware"
	"github.com/adit-miner/adit/sdk"
)

// Find finds no card in this build.
func Find(sdk.Device) (hardware.Card, error) {
	return nil, errors.New("this build of adit has no NVML, which takes Linux and cgo")
}
