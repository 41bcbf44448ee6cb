package pluck

import (
	"testing"

	"github.com/adit-miner/adit/sdk/plugintest"
)

func TestConformance(t *testing.T) { plugintest.Run(t, Plugin()) }

func TestVectors(t *testing.T) { plugintest.Vectors(t, Plugin(), "pluck.json") }
