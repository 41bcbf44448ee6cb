//go:build linux

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/adit-miner/adit/host/internal/source/sourcetest"
)

// These tests stop before a dataset is finished, which takes a thread some seconds.

const secondSeed = "290decd9548b62a8d60345a988386fc84ba6bc95484008f6362f93160ef3e563"

func TestEthashDemoShowsItsDatasetBeingBuilt(t *testing.T) {
	demo := newMachine(t, "ethash").start("demo -a ethash --backend cpu -t 1 --param simd=portable")
	demo.await(`cpu: epoch 0 dataset \d+%`)
	demo.signal(os.Interrupt).wait(0)
}

func TestTheBuiltInPoolServesTheEpochOfASeed(t *testing.T) {
	m := newMachine(t, "ethash", "scrypt")
	demo := m.start("demo -a ethash --backend cpu -t 1 --param simd=portable --seed 0x%s", strings.ToUpper(secondSeed))
	demo.await(`step="epoch 1 dataset"`)
	demo.signal(os.Interrupt).wait(0)
	for args, message := range map[string]string{
		"-a ethash --seed 290d":                        "64 hexadecimal digits",
		"-a ethash --seed " + strings.Repeat("ab", 32): `ERROR\] unknown seed`,
		"-a scrypt --seed " + secondSeed:               "for the ethash family",
	} {
		pool := m.start("pool --listen 127.0.0.1:0 %s", args)
		pool.await(message)
		pool.wait(2)
	}
}

func TestPoolsEpochsAreRefusedOrFollowed(t *testing.T) {
	firstSeed := strings.Repeat("00", 32)
	m, pool, cache := newMachine(t, "ethash"), sourcetest.Listen(t), t.TempDir()
	miner := m.start("-a ethash -o stratum1+tcp://wallet@%s --backend cpu -t 1 --param simd=portable --cache-dir %s", pool.Address(), cache)
	peer := pool.Accept()
	peer.Answer("eth_submitLogin", `"result":true`)
	peer.Expect("eth_getWork")
	send := func(seed string, height uint64) {
		peer.Send(fmt.Sprintf(`{"id":0,"result":["0x%064x","0x%s","0xffff",%[1]d]}`, height, seed))
	}
	caches := func() []string {
		files, _ := filepath.Glob(filepath.Join(cache, "plugins", "ethash", "ethash-epoch-*"))
		return files
	}

	send(strings.Repeat("ab", 32), 1)
	miner.await("refuses the job.*unknown seed")
	send(firstSeed, 892_558_107*30_000)
	miner.await("refuses the job.*past epoch")
	if files := caches(); len(files) > 0 {
		t.Errorf("refused jobs left %q", files)
	}

	send(firstSeed, 29_999)
	miner.await(`step="epoch 0 dataset"`)
	send(secondSeed, 30_000)
	miner.await(`step="epoch 1 dataset"`)
	send(firstSeed, 29_999)
	miner.await(`(?s)step="epoch 1 dataset".*step="epoch 0 dataset"`)
	miner.signal(os.Interrupt).wait(0)
	if log := miner.log.String(); strings.Contains(log, "built the dataset") || strings.Contains(log, "restarting") || len(caches()) == 0 {
		t.Errorf("want builds that were cancelled, no restart and caches on disk; the last are %q", caches())
	}
}
