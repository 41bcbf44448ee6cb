package sm3

import (
	"testing"

	"github.com/adit-miner/adit/sdk"
)

// The examples are from appendix A of GB/T 32905-2016. OpenSSL hashed the others, which lie either
// side of needing a second block.
func TestSum(t *testing.T) {
	for _, test := range []struct{ name, message, digest string }{
		{"gbt32905-example-1", "616263", "66c7f0f462eeedd9d1f2d46bdc10e4e24167c4875cf2f7a2297da02b8f4ba8e0"},
		{"gbt32905-example-2", "61626364616263646162636461626364616263646162636461626364616263646162636461626364616263646162636461626364616263646162636461626364", "debe9ff92275b8a138604889c18e5a4d6fdb70e5387e5765293dcba39c0c5732"},
		{"length-0", "", "1ab21d8355cfa17f8e61194831e81a8f22bec8c728fefb747ed035eb5082aa2b"},
		{"length-55", "8fdc1ee5bcce30fa835f177da64fddc75fe441daaaf85fc3dd7f9973d5effbe93b729bb076c5bec57d16771a030b950f1e18269428bc6a", "64155870696fcedfe2899508630cf8ddec3fee3d742cd00f62bbd6d3ac4762d7"},
		{"length-56", "a87ef5c8c330f2194edc5900c9d9f4c5d49e7c67672e9e68ed4353c281568b324ba37039039b730d8ced37dc0cf494f0a4d9ae2d33e600de", "3164c21e6f763959bc6fb2cfcd84339dfc359b5205f69c4e493ad7a7edb14ff4"},
	} {
		if got := sdk.Digest(Sum(sdk.MustHex(test.message))).String(); got != test.digest {
			t.Errorf("%s: got %s, want %s", test.name, got, test.digest)
		}
	}
}
