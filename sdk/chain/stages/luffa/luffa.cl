// Luffa-512: five lanes of eight words. The table holds the initial state, and then two constants
// for each lane of each step.
#include "gates.h"
#include "stage.h"

#define LANES 5

BITWISE3(inner_gate, a ^ ((a | b) & (b ^ c)))
BITWISE3(output_gate, (a & c) ^ (b | c))

// The S-box in seven gates, the fewest that a search found.
INLINE void substitute(u32 *a, u32 *b, u32 *c, u32 *d) {
    const u32 p = xor_or(*c, *d, *a), q = inner_gate(*b, *a, p);
    *c = xor_or_not(q, *c, *d);
    const u32 highest = xor3(*a, p, *c);
    *a = output_gate(*a, p, *c);
    *b = xor_or_not(xor_and_not(*d, q, highest), *b, *a);
    *d = highest;
}

INLINE void lane_step(u32 *a, uint2 constants) {
    substitute(a, a + 1, a + 2, a + 3);
    substitute(a + 5, a + 6, a + 7, a + 4);
    UNROLL for (int i = 0; i < 4; i++) {
        u32 u = a[i], v = a[i + 4] ^ u;
        u = rotl32(u, 2) ^ v;
        v = rotl32(v, 14) ^ u;
        a[i] = rotl32(u, 10) ^ v;
        a[i + 4] = rotl32(v, 1);
    }
    a[0] ^= constants.x;
    a[4] ^= constants.y;
}

// Word i of the lane times x, modulo x^8 + x^4 + x^3 + x + 1.
INLINE u32 doubled(const u32 *lane, int i) { return lane[(i + 7) % 8] ^ (i == 1 || i == 3 || i == 4 ? lane[7] : 0); }

INLINE void inject(u32 *s, const u32 *block) {
    u32 sum[8], mixed[8 * LANES], m[LANES + 1][8];
    UNROLL for (int i = 0; i < 8; i++) {
        sum[i] = s[i] ^ s[8 + i] ^ s[16 + i] ^ s[24 + i] ^ s[32 + i];
        m[0][i] = block[i];
    }
    UNROLL for (int i = 0; i < 8 * LANES; i++) s[i] ^= doubled(sum, i % 8);
    UNROLL for (int i = 0; i < 8 * LANES; i++) mixed[i] = doubled(s + i / 8 * 8, i % 8) ^ s[(i + 8) % (8 * LANES)];
    UNROLL for (int j = 0; j < LANES; j++) {
        UNROLL for (int i = 0; i < 8; i++) {
            const u32 word = doubled(mixed + 8 * j, i) ^ mixed[(j + LANES - 1) % LANES * 8 + i] ^ m[j][i];
            s[8 * j + i] = i >= 4 && j > 0 ? rotl32(word, j) : word;
            m[j + 1][i] = doubled(m[j], i);
        }
    }
}

INLINE void luffa(u32 *value, const GLOBAL u32 *table) {
    const GLOBAL uint2 *constants = (const GLOBAL uint2 *)(table + 8 * LANES);
    u32 s[8 * LANES];
    load_words(s, table, 8 * LANES);
    swap_each_word(value);
    // Blocks leave value at the front. What joins at the back is the padding, two blank blocks, and
    // then the halves of the digest.
    NO_UNROLL for (int round = 0; round < 5; round++) {
        inject(s, value);
        NO_UNROLL for (int step = 0; step < 8; step++) {
            UNROLL for (int j = 0; j < LANES; j++) lane_step(s + 8 * j, constants[LANES * step + j]);
        }
        UNROLL for (int i = 0; i < 8; i++) {
            value[i] = value[8 + i];
            value[8 + i] = round == 0 && i == 0 ? 0x80000000 : 0;
        }
        if (round >= 3) {
            UNROLL for (int i = 0; i < 8 * LANES; i++) value[8 + i % 8] ^= s[i];
        }
    }
    swap_each_word(value);
}

STAGE(luffa512, 3) { UPDATE(value, luffa(value, table)); }
