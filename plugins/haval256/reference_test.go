package haval256

import (
	"testing"

	"github.com/adit-miner/adit/sdk"
)

// The short messages have published digests. Thomas Pornin's sphlib hashed the two that lie either
// side of needing a second block.
func TestSum(t *testing.T) {
	for _, test := range []struct{ name, message, digest string }{
		{"empty", "", "be417bb4dd5cfb76c7126f4f8eeb1553a449039307b1a3cd451dbfdc0fbbe330"},
		{"a", "61", "de8fd5ee72a5e4265af0a756f4e1a1f65c9b2b2f47cf17ecf0d1b88679a3e22f"},
		{"alphabet", "6162636465666768696a6b6c6d6e6f707172737475767778797a", "c9c7d8afa159fd9e965cb83ff5ee6f58aeda352c0eff005548153a61551c38ee"},
		{"length-117", "45d76117f07cab7769e9a7db6b334cafceb8ea1d7e8ed239263d3526896064a9af7340b5a2a1ca067712770279df53596ee261d03823770c9311bb2506b62d621c3b40a270d8f3073d8262d86abfcfab0120c6a758909323d3c466be0849e23bf0f525ec0931473280970bf500503f27caed3587f6", "c8781e7a26ad2affe09a897b77f4ad99df7dafd35e87c456404431e5e2dcac19"},
		{"length-118", "c98951a50c531031a522474bdd93f310c777ff57440b528d1e7e5fe31b580826875f6bcd28fb52fcd6628945ac2b164503ac9fef5e30e09ab89ce1cfc2329d9881655111a44b51857337408d9e5e9c196c6f3c0f46ff2aac37088f484bace3ce34f0ed39c4c82d660f9f8c83dd2ec45189ea650158e3", "76325c4f995497d3d4cd430986596f7cf1d9bc30d1059ff128f1ea4829752eed"},
	} {
		if got := sdk.Digest(Sum(sdk.MustHex(test.message))).String(); got != test.digest {
			t.Errorf("%s: got %s, want %s", test.name, got, test.digest)
		}
	}
}
