// An S-box and then a circulant matrix of eight rows, from a Lookup of two-word entries.
#include "lookup.h"
#include "wide.h"

// The words of the table that SHARE_TABLE(lookup, 2) takes.
#define CIRCULANT_TABLE_WORDS 512

// Multiplies the vector whose byte i is that of sources[i]. Byte i wants its entry rotated by i
// bytes. Rotating by four is free, so those of bytes i and i + 4 are added first.
INLINE u64 substitute_and_mix(Lookup lookup, const u64 *sources) {
    u64 sum = 0;
    UNROLL for (int i = 3; i >= 0; i--) {
        if (i < 3) sum = rotl64(sum, 8);
        sum ^= look_up_wide(lookup, low_half(sources[i]), i) ^ rotl64(look_up_wide(lookup, high_half(sources[i + 4]), i), 32);
    }
    return sum;
}
