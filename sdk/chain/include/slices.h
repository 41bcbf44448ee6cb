// For hashes that substitute the bytes of 64-bit vectors and multiply each by a circulant matrix.
//
// A table of whole products has 64-bit entries, and shared memory cannot deliver those fast enough.
// Here the state is held in eight slices, slice i being byte i of each vector, and four vectors are
// mixed at once. An entry is only the substituted byte and, in its upper half, one multiple of that.
#include "lookup.h"

// Slices the eight vectors of a value into the first two of each slice's words.
INLINE void slice(u32 *slices, int slice_words, const u32 *value) {
    UNROLL for (int i = 0; i < 4; i++) {
        const u32 *v = value + i / 2 * 8 + i % 2;
        u32 words[4];
        transpose_bytes(words, v[0], v[2], v[4], v[6]);
        UNROLL for (int j = 0; j < 4; j++) slices[(i % 2 * 4 + j) * slice_words + i / 2] = words[j];
    }
}

INLINE void unslice(u32 *value, const u32 *slices, int slice_words) {
    UNROLL for (int i = 0; i < 4; i++) {
        const u32 *s = slices + i % 2 * 4 * slice_words + i / 2;
        u32 words[4];
        transpose_bytes(words, s[0], s[slice_words], s[2 * slice_words], s[3 * slice_words]);
        UNROLL for (int j = 0; j < 4; j++) value[i / 2 * 8 + i % 2 + 2 * j] = words[j];
    }
}

// Substitutes four bytes of a slice, from the first on and round its end.
INLINE void substitute(u32 *plain, u32 *multiple, const u32 *slice, int slice_words, int first, Lookup lookup) {
    u32 entries[4];
    UNROLL for (int i = 0; i < 4; i++) entries[i] = look_up(lookup, slice[(first + i) / 4 % slice_words], (first + i) % 4);
    const u32 low = entries[0] + entries[1] * 256, high = entries[2] + entries[3] * 256;
    *plain = permute_bytes(low, high, 0x5410);
    *multiple = permute_bytes(low, high, 0x7632);
}
