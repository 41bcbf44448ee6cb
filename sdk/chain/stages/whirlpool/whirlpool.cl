// Whirlpool. The state is eight columns of two words.
#include "slices.h"

#define ROUNDS 10
#define FIELD 0x1d

// The table holds the S-box and four times it, and then these, each a state for every round.
#define FIRST_KEYS 256
#define ROUND_CONSTANTS (FIRST_KEYS + 16 * ROUNDS)

// The matrix's first row is 1 1 4 1 8 5 2 9.
INLINE void whirlpool_round(u32 *s, const u32 *key, Lookup lookup) {
    u32 old[16];
    UNROLL for (int i = 0; i < 16; i++) old[i] = s[i];
    UNROLL for (int word = 0; word < 2; word++) {
        u32 once[8], fourfold[8];
        UNROLL for (int j = 0; j < 8; j++) substitute(&once[j], &fourfold[j], old + 2 * j, 2, 4 * word + 8 - j, lookup);
        UNROLL for (int j = 0; j < 8; j++) {
            // Every factor at an odd place is odd.
            const u32 *odd = once + (j + 1) % 2;
            const u32 sum = xor3(xor3(odd[0], odd[2], odd[4]) ^ odd[6], once[j], fourfold[(j + 6) % 8]);
            const u32 halved = xor3(once[(j + 2) % 8], fourfold[(j + 4) % 8], fourfold[(j + 1) % 8]);
            s[2 * j + word] = add_doubled(xor3(sum, fourfold[(j + 3) % 8], key[2 * j + word]), halved, FIELD);
        }
    }
}

INLINE void hash(u32 *value, const GLOBAL u32 *table, Lookup lookup) {
    u32 s[16], key[16], fed_forward[16];
    slice(fed_forward, 2, value);
    UNROLL for (int i = 0; i < 16; i++) s[i] = fed_forward[i];
    NO_UNROLL for (int round = 0; round < ROUNDS; round++) {
        load_words(key, table + FIRST_KEYS + 16 * round, 16);
        whirlpool_round(s, key, lookup);
    }

    // The second block is the padding, which ends in the length, big-endian.
    UNROLL for (int i = 0; i < 16; i++) {
        key[i] = s[i] ^ fed_forward[i];
        s[i] = fed_forward[i] = key[i] ^ (i == 0 ? 0x80 : i == 13 ? 2 << 24 : 0);
    }
    NO_UNROLL for (int round = 0; round < ROUNDS; round++) {
        u32 round_constant[16];
        load_words(round_constant, table + ROUND_CONSTANTS + 16 * round, 16);
        whirlpool_round(key, round_constant, lookup);
        whirlpool_round(s, key, lookup);
    }
    UNROLL for (int i = 0; i < 16; i++) s[i] ^= fed_forward[i];
    unslice(value, s, 2);
}

STAGE(whirlpool, 2) {
    SHARE_TABLE(lookup, 1);
    UPDATE(value, hash(value, table, lookup));
}
