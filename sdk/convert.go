package sdk

import pluginpb "github.com/adit-miner/adit/sdk/proto"

// These convert what a plugin receives and sends. Package client has the other direction.

func infoToProto(info Info) *pluginpb.Algorithm {
	answer := info.KnownAnswer
	algorithm := &pluginpb.Algorithm{
		Names:                info.Names,
		Summary:              info.Summary,
		Family:               string(info.Family),
		DigestOrder:          string(info.DigestOrder),
		DifficultyMultiplier: info.DifficultyMultiplier,
		CoinbaseHash:         string(info.CoinbaseHash),
		Backends:             info.BackendNames,
		KnownAnswer: &pluginpb.KnownAnswer{
			Setup:  pluginpb.NewSetup(answer.Setup.Seed, answer.Setup.Height, answer.Setup.HasHeight),
			Data:   answer.Data,
			Nonce:  answer.Nonce,
			Digest: answer.Digest[:],
		},
	}
	for _, p := range info.Parameters {
		algorithm.Parameters = append(algorithm.Parameters,
			&pluginpb.Parameter{Name: p.Name, Summary: p.Summary, Default: p.Default, Suffix: p.Suffix})
	}
	return algorithm
}

func deviceToProto(d Device) *pluginpb.Device {
	return &pluginpb.Device{
		Backend:     d.Backend,
		Id:          d.ID,
		Name:        d.Name,
		Kind:        string(d.Kind),
		Vendor:      d.Vendor,
		PciAddress:  d.PCIAddress,
		Uuid:        d.UUID,
		MemoryBytes: d.MemoryBytes,
		Units:       uint32(d.Units),
		Driver:      d.Driver,
	}
}

func outputToProto(output Output) *pluginpb.Output {
	return &pluginpb.Output{Digest: output.Digest[:], Extra: output.Extra}
}

func setupFromProto(setup *pluginpb.Setup) Setup {
	return Setup{Seed: setup.GetSeed(), Height: setup.GetHeight(), HasHeight: setup.HasHeight()}
}

func workFromProto(message *pluginpb.Work, family Family) (Work, error) {
	work := Work{
		Data:  message.GetData(),
		Start: message.GetStart(),
		Count: message.GetCount(),
		Setup: setupFromProto(message.GetSetup()),
	}
	if len(message.GetTarget()) != len(work.Target) {
		return Work{}, Invalidf("a target has %d bytes, not %d", len(work.Target), len(message.GetTarget()))
	}
	work.Target = Target(message.GetTarget())
	return work, family.CheckWork(work)
}
