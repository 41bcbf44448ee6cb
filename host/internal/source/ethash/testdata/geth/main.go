// Geth runs go-ethereum, unmodified, as a private ethash node with a very low difficulty. It
// prints the URL of its JSON-RPC service and ends when its standard input does.
//
// It is a module of its own because go-ethereum is under the LGPL. Link it with
// -ldflags=-checklinkname=0.
package main

import (
	"fmt"
	"io"
	"math/big"
	"os"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core"
	"github.com/ethereum/go-ethereum/eth"
	"github.com/ethereum/go-ethereum/eth/downloader"
	"github.com/ethereum/go-ethereum/eth/ethconfig"
	"github.com/ethereum/go-ethereum/log"
	"github.com/ethereum/go-ethereum/node"
	"github.com/ethereum/go-ethereum/p2p"
	"github.com/ethereum/go-ethereum/params"
)

const difficulty = 512

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func main() {
	log.Root().SetHandler(log.LvlFilterHandler(log.LvlInfo, log.StderrHandler))
	params.MinimumDifficulty.SetInt64(difficulty)
	// With no data folder the chain lives in memory, and with no listening address it has no peers.
	stack, err := node.New(&node.Config{
		HTTPHost:    "127.0.0.1",
		HTTPModules: []string{"eth"},
		P2P:         p2p.Config{NoDiscovery: true, NoDial: true},
	})
	must(err)
	config := ethconfig.Defaults
	config.NetworkId, config.SyncMode = 424242, downloader.FullSync
	config.Genesis = &core.Genesis{
		Config:     params.AllEthashProtocolChanges,
		Difficulty: big.NewInt(difficulty),
		GasLimit:   8e6,
		Alloc:      core.GenesisAlloc{},
	}
	config.Miner.Etherbase = common.Address{0x11}
	config.Ethash.DatasetDir, config.Ethash.DatasetsOnDisk = "", 0
	config.Ethash.CacheDir, config.Ethash.CachesOnDisk = "", 0
	ethereum, err := eth.New(stack, &config)
	must(err)
	must(stack.Start())
	must(ethereum.StartMining(0)) // It hands out work and hashes nothing itself.
	fmt.Println(stack.HTTPEndpoint())
	_, err = io.Copy(io.Discard, os.Stdin)
	must(err)
}
