package client

import (
	"fmt"
	"slices"

	"github.com/adit-miner/adit/sdk"
	pluginpb "github.com/adit-miner/adit/sdk/proto"
)

func selectionToProto(s Selection) *pluginpb.Selection {
	return &pluginpb.Selection{Algorithm: s.Algorithm, Params: s.Params, CacheDir: s.CacheDir, Backend: s.Backend}
}

func setupToProto(s sdk.Setup) *pluginpb.Setup {
	return pluginpb.NewSetup(s.Seed, s.Height, s.HasHeight)
}

func descriptionFromProto(message *pluginpb.Description) (Description, error) {
	description := Description{Name: message.GetName(), Version: message.GetVersion()}
	if err := sdk.CheckName(description.Name); err != nil {
		return Description{}, err
	}
	for _, algorithm := range message.GetAlgorithms() {
		info, err := infoFromProto(algorithm)
		if err != nil {
			return Description{}, err
		}
		description.Algorithms = append(description.Algorithms, info)
	}
	return description, nil
}

func infoFromProto(message *pluginpb.Algorithm) (sdk.Info, error) {
	answer := message.GetKnownAnswer()
	digest, err := digestFromProto(answer.GetDigest())
	if err != nil {
		return sdk.Info{}, fmt.Errorf("known answer: %w", err)
	}
	setup := answer.GetSetup()
	info := sdk.Info{
		Names:                message.GetNames(),
		Summary:              message.GetSummary(),
		Family:               sdk.Family(message.GetFamily()),
		DigestOrder:          sdk.ByteOrder(message.GetDigestOrder()),
		DifficultyMultiplier: message.GetDifficultyMultiplier(),
		CoinbaseHash:         sdk.CoinbaseHash(message.GetCoinbaseHash()),
		BackendNames:         message.GetBackends(),
		KnownAnswer: sdk.KnownAnswer{
			Setup:  sdk.Setup{Seed: setup.GetSeed(), Height: setup.GetHeight(), HasHeight: setup.HasHeight()},
			Data:   answer.GetData(),
			Nonce:  answer.GetNonce(),
			Digest: digest,
		},
	}
	for _, p := range message.GetParameters() {
		info.Parameters = append(info.Parameters,
			sdk.Parameter{Name: p.GetName(), Summary: p.GetSummary(), Default: p.GetDefault(), Suffix: p.GetSuffix()})
	}
	return info, info.Validate()
}

func deviceFromProto(d *pluginpb.Device) sdk.Device {
	return sdk.Device{
		Backend:     d.GetBackend(),
		ID:          d.GetId(),
		Name:        d.GetName(),
		Kind:        sdk.DeviceKind(d.GetKind()),
		Vendor:      d.GetVendor(),
		PCIAddress:  d.GetPciAddress(),
		UUID:        d.GetUuid(),
		MemoryBytes: d.GetMemoryBytes(),
		Units:       int(d.GetUnits()),
		Driver:      d.GetDriver(),
	}
}

func digestFromProto(digest []byte) (sdk.Digest, error) {
	if len(digest) != len(sdk.Digest{}) {
		return sdk.Digest{}, fmt.Errorf("the plugin returned a digest of %d bytes, not %d", len(digest), len(sdk.Digest{}))
	}
	return sdk.Digest(digest), nil
}

func outputFromProto(message *pluginpb.Output) (sdk.Output, error) {
	digest, err := digestFromProto(message.GetDigest())
	return sdk.Output{Digest: digest, Extra: message.GetExtra()}, err
}

func reportFromProto(message *pluginpb.Report) (Report, error) {
	report := Report{
		WorkID:    message.GetWorkId(),
		Hashes:    message.GetHashes(),
		Done:      message.GetDone(),
		Throttled: message.GetThrottled(),
	}
	report.Solutions = slices.Grow(report.Solutions, len(message.GetSolutions()))
	for _, solution := range message.GetSolutions() {
		output, err := outputFromProto(solution.GetOutput())
		if err != nil {
			return Report{}, err
		}
		report.Solutions = append(report.Solutions, sdk.Solution{Nonce: solution.GetNonce(), Output: output})
	}
	return report, nil
}
