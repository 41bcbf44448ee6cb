package pluck

import (
	"testing"

	"github.com/adit-miner/adit/sdk"
)

// Supcoin's own code hashed these headers, each of which shows up the slip that it is named for.
func TestSum(t *testing.T) {
	for _, test := range []struct{ name, message, digest string }{
		{"one-round-too-many-1", "fa4cf60a3ff68987a0db4b7ac94f1d5665d43b67e340f32669875a9cc7eb1979fb929a4efb2b70421bcaf89714a4491496896573204ebda664b5afba19300d07ce20e857879b6f66099fc899ef1a5a1e", "ac9e5f5fe413b92efcfde53f127f2cf940f13025c4d01b68324f411c153b4cfe"},
		{"one-round-too-few-1", "3a604eacd9955063fde08fc9950dd4dad8b59fff5a2e0865578e506997b2557d9e2d026d0a2d9071c43fee7ccf3890c2a6d3c1a275c8cdfab8ba2b536d6092693369e9ef57913ab1ca15a25ed27f54df", "804a8871a8e6092e80c7c132c00050d2772a4759cb47a021fd20a00d12d27ee9"},
		{"stale-copy-source-1", "debc71739e117f9bb42f3e0ba985e84b4f65ce960a3fda8040062369eb0b4a8a071c7ba4e661e06770532d1502d606fe9e4ccac4411bc630e4db6e099452046e39436119d964714920e881546e2383da", "f58534890bc459c9e3db27e2cc9ab6fc40550b61da5bb7db1bbb1e852830a40a"},
	} {
		if got := sdk.Digest(Sum(sdk.MustHex(test.message))).String(); got != test.digest {
			t.Errorf("%s: got %s, want %s", test.name, got, test.digest)
		}
	}
}
