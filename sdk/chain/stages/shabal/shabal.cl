// Shabal-512. The table holds the initial A, B and C.
#include "stage.h"

// The hidden ones keep the small products on the multiplier.
INLINE void absorb(u32 *a, u32 *b, u32 *c, const u32 *m, u32 number) {
    a[0] ^= number;
    UNROLL for (int i = 0; i < 16; i++) b[i] = rotl32(b[i] + m[i], 17);
    UNROLL for (int i = 0; i < 48; i++) {
        a[i % 12] = 3 * hidden_one() * (a[i % 12] ^ 5 * hidden_one() * rotl32(a[(i + 11) % 12], 15) ^ c[(8 - i) & 15]) ^
                    b[(i + 13) % 16] ^ (b[(i + 9) % 16] & ~b[(i + 6) % 16]) ^ m[i % 16];
        b[i % 16] = ~rotl32(b[i % 16], 1) ^ a[i % 12];
    }
    UNROLL for (int i = 0; i < 36; i++) a[i % 12] += c[(i + 3) % 16];
    UNROLL for (int i = 0; i < 16; i++) {
        const u32 old = b[i];
        b[i] = c[i] - m[i];
        c[i] = old;
    }
}

INLINE void shabal(u32 *value, const GLOBAL u32 *table) {
    const u32 padding[16] = {0x80};
    u32 s[12 + 16 + 16], *a = s, *b = s + 12, *c = b + 16;
    load_words(s, table, 12 + 16 + 16);
    absorb(a, b, c, value, 1);
    NO_UNROLL for (int i = 0; i < 4; i++) absorb(a, b, c, padding, 2);
    UNROLL for (int i = 0; i < 16; i++) value[i] = c[i];
}

STAGE(shabal512, 4) { UPDATE(value, shabal(value, table)); }
