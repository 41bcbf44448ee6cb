// The Salsa20/8 core, as in RFC 7914.
#include "portable.h"

INLINE void salsa_quarter_round(u32 *x, int a, int b, int c, int d) {
    x[b] ^= rotl32(x[a] + x[d], 7);
    x[c] ^= rotl32(x[b] + x[a], 9);
    x[d] ^= rotl32(x[c] + x[b], 13);
    x[a] ^= rotl32(x[d] + x[c], 18);
}

INLINE void salsa_double_round(u32 *x) {
    salsa_quarter_round(x, 0, 4, 8, 12);
    salsa_quarter_round(x, 5, 9, 13, 1);
    salsa_quarter_round(x, 10, 14, 2, 6);
    salsa_quarter_round(x, 15, 3, 7, 11);

    salsa_quarter_round(x, 0, 1, 2, 3);
    salsa_quarter_round(x, 5, 6, 7, 4);
    salsa_quarter_round(x, 10, 11, 8, 9);
    salsa_quarter_round(x, 15, 12, 13, 14);
}

// Replaces sixteen words by their hash, the final addition included. Unrolled, it takes four times
// as much of the instruction cache.
INLINE void salsa20_8(u32 *block, bool unrolled) {
    u32 x[16];
    UNROLL for (int i = 0; i < 16; i++) x[i] = block[i];
    if (unrolled) {
        UNROLL for (int i = 0; i < 4; i++) salsa_double_round(x);
    } else {
        NO_UNROLL for (int i = 0; i < 4; i++) salsa_double_round(x);
    }
    UNROLL for (int i = 0; i < 16; i++) block[i] += x[i];
}
