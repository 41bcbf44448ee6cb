package cli

import (
	"context"
	"errors"

	"github.com/adit-miner/adit/host/internal/catalog"
	"github.com/adit-miner/adit/host/internal/rig"
	"github.com/adit-miner/adit/sdk/client"
)

// followPlugins moves the rig to a plugin that is installed or replaced while it runs.
func followPlugins(s *session) error {
	s.background(func(ctx context.Context) {
		s.roster.Watch(ctx, func(ctx context.Context, algorithm catalog.Algorithm, cacheDir string) (bool, error) {
			err := s.rig.Replace(ctx, rigAlgorithm(catalog.Choice{Algorithm: algorithm, Selection: client.Selection{CacheDir: cacheDir}}))
			return err == nil || errors.Is(err, rig.ErrSomeStayed), err
		})
	})
	return nil
}
