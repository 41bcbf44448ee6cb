package ethash

import (
	"crypto/subtle"
	"slices"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/cpu"
)

// worker does one CPU thread's share of the three slow jobs.
type worker interface {
	// link sets out to the Keccak-512 of a XOR b. ahead will soon be a b.
	link(out, a, b, ahead *[itemBytes]byte)
	// buildItems fills out with the dataset's items from the first on.
	buildItems(c cache, first uint32, out []byte)
	search(dataset []byte, batch sdk.Work) []sdk.Solution
	searchLight(d *lightDataset, batch sdk.Work) []sdk.Solution
}

func newWorker(level cpu.Level) worker {
	if code, ok := vectorCodes[level]; ok {
		return &vectorWorker{vectorMemory: new(vectorMemory), code: code}
	}
	return referenceWorker{}
}

type referenceWorker struct{}

func (referenceWorker) link(out, a, b, _ *[itemBytes]byte) {
	var joined [itemBytes]byte
	subtle.XORBytes(joined[:], a[:], b[:])
	*out = keccak512(joined[:])
}

func (referenceWorker) buildItems(c cache, first uint32, out []byte) {
	const sideBySide = 16
	for items := range slices.Chunk(out, sideBySide*itemBytes) {
		c.datasetItems(items, first)
		first += sideBySide
	}
}

func (referenceWorker) search(dataset []byte, batch sdk.Work) []sdk.Solution {
	row := func(index uint32) []byte { return dataset[uint64(index)*rowBytes:][:rowBytes] }
	return searchRows(batch, uint32(len(dataset)/rowBytes), row)
}

func (referenceWorker) searchLight(d *lightDataset, batch sdk.Work) []sdk.Solution {
	return searchRows(batch, d.epoch.datasetRows(), d.cache.datasetRow)
}

func searchRows(batch sdk.Work, rows uint32, row func(index uint32) []byte) []sdk.Solution {
	var solutions []sdk.Solution
	for offset := range batch.Count {
		nonce := batch.Start + offset
		output := hashimoto(batch.Data, nonce, rows, row)
		if batch.Target.MetBy(output.Digest, sdk.BigEndian) {
			solutions = append(solutions, sdk.Solution{Nonce: nonce, Output: output})
		}
	}
	return solutions
}
