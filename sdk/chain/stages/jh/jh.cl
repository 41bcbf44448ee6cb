// JH-512, bitsliced as in jh.go, in eight planes of four words. The table holds the initial state
// and then two planes for each round.
#include "gates.h"
#include "stage.h"

#define ROUNDS 42
#define LEVELS 7

// An element's four bits lie two planes apart.
INLINE void substitute(u32 *x, u32 choice) {
    u32 x0 = xor_and_not(x[0], choice, x[16]);
    const u32 carry = xor_and(choice, x0, x[8]);
    x0 = xor_and_not(x0, x[16], x[24]);
    const u32 x3 = xor_or_not(x[24], x[8], x[16]);
    const u32 x1 = xor_and(x[8], x0, x[16]);
    const u32 x2 = xor_and_not(x[16], x0, x3);
    x[0] = xor_or(x0, x1, x3);
    x[8] = xor_and(x1, carry, x[0]);
    x[16] = x2 ^ carry;
    x[24] = xor_and(x3, x1, x2);
}

INLINE void add_double(u32 *to, const u32 *from) {
    to[0] ^= from[8];
    to[8] ^= from[16];
    to[16] ^= from[24] ^ from[0];
    to[24] ^= from[0];
}

// Swaps a plane's neighbouring runs of 2^level bits.
INLINE void exchange(u32 *plane, int level) {
    const u32 masks[3] = {0x55555555, 0x33333333, 0x0f0f0f0f};
    const u32 old[4] = {plane[0], plane[1], plane[2], plane[3]};
    UNROLL for (int i = 0; i < 4; i++) {
        if (level < 3) {
            const u32 run = 1 << level;
            plane[i] = choose(masks[level], old[i] >> run, old[i] << run);
        } else if (level < 5) {
            plane[i] = permute_bytes(old[i], 0, level == 3 ? 0x2301 : 0x1032);
        } else {
            plane[i] = old[i ^ 1 << (level - 5)];
        }
    }
}

INLINE void permute(u32 *s, const GLOBAL u32 *constants) {
    NO_UNROLL for (int round = 0; round < ROUNDS; round += LEVELS) {
        UNROLL for (int level = 0; level < LEVELS; level++) {
            u32 choices[8];
            load_words(choices, constants + 8 * (round + level), 8);
            UNROLL for (int i = 0; i < 8; i++) substitute(s + i, choices[i]);
            UNROLL for (int i = 0; i < 4; i++) {
                add_double(s + 4 + i, s + i);
                add_double(s + i, s + 4 + i);
            }
            UNROLL for (int odd = 1; odd < 8; odd += 2) exchange(s + 4 * odd, level);
        }
    }
}

INLINE void jh(u32 *value, const GLOBAL u32 *table) {
    u32 s[32];
    load_words(s, table, 32);
    NO_UNROLL for (int block = 0; block < 2; block++) {
        UNROLL for (int i = 0; i < 16; i++) s[i] ^= value[i];
        permute(s, table + 32);
        UNROLL for (int i = 0; i < 16; i++) {
            s[16 + i] ^= value[i];
            // The second block is the padding, which ends in the length, big-endian.
            value[i] = i == 0 ? 0x80 : i == 15 ? 0x00020000 : 0;
        }
    }
    UNROLL for (int i = 0; i < 16; i++) value[i] = s[16 + i];
}

STAGE(jh512, 3) { UPDATE(value, jh(value, table)); }
