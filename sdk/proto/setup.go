package pluginpb

// NewSetup returns a Setup whose height is present only if it is known.
func NewSetup(seed []byte, height uint64, hasHeight bool) *Setup {
	if !hasHeight {
		return &Setup{Seed: seed}
	}
	return &Setup{Seed: seed, Height: &height}
}

// HasHeight tells an unknown height from height 0.
func (x *Setup) HasHeight() bool { return x != nil && x.Height != nil }
