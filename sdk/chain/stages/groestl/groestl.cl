// Groestl-512. The state is eight rows of four words. The table holds the S-box and its double.
#include "slices.h"

#define ROUNDS 14
#define ROW_WORDS 4
#define WORDS (8 * ROW_WORDS)

typedef enum { P, Q } Permutation;

BITWISE3(xnor3, ~(a ^ b ^ c))

// Q inverts every byte in each round. Its state is kept inverted, which costs nothing here.
INLINE u32 sum_for(Permutation permutation, u32 a, u32 b, u32 c) { return permutation == P ? xor3(a, b, c) : xnor3(a, b, c); }

// Multiplies by the matrix whose first row is 2 2 3 4 5 3 5 7. The factors with the bit 1 and those
// with the bit 2 form the same pattern, three places apart.
INLINE void mix_bytes(u32 *mixed, const u32 *once, const u32 *twice, Permutation permutation) {
    u32 patterns[8];
    UNROLL for (int i = 0; i < 8; i++) {
        const int shared = (i + 1) / 2 * 2;
        const u32 three = xor3(once[shared % 8], once[(shared + 1) % 8], once[(shared + 2) % 8]);
        patterns[i] = sum_for(permutation, three, once[i % 2 ? i : (i + 3) % 8], once[(i + 6) % 8]);
    }
    UNROLL for (int i = 0; i < 8; i++) {
        const u32 three = xor3(twice[(i + 3) % 8], twice[(i + 4) % 8], twice[(i + 6) % 8]);
        const u32 halved = sum_for(permutation, three, twice[(i + 7) % 8], patterns[(i + 7) % 8]);
        mixed[i] = add_doubled(patterns[(i + 4) % 8], halved, AES_FIELD);
    }
}

INLINE void groestl_round(u32 *s, Permutation permutation, u32 round, Lookup lookup) {
    const int shifts[2][8] = {{0, 1, 2, 3, 4, 5, 6, 11}, {1, 3, 5, 11, 0, 2, 4, 6}};
    u32 old[WORDS];
    UNROLL for (int i = 0; i < WORDS; i++) {
        const u32 counters = (0x30201000 + i % ROW_WORDS * 0x40404040u) ^ round * 0x01010101;
        old[i] = s[i] ^ (i / ROW_WORDS == (permutation == P ? 0 : 7) ? counters : 0);
    }
    UNROLL for (int word = 0; word < ROW_WORDS; word++) {
        u32 once[8], twice[8], mixed[8];
        UNROLL for (int row = 0; row < 8; row++)
            substitute(&once[row], &twice[row], old + row * ROW_WORDS, ROW_WORDS, 4 * word + shifts[permutation][row], lookup);
        mix_bytes(mixed, once, twice, permutation);
        UNROLL for (int row = 0; row < 8; row++) s[row * ROW_WORDS + word] = mixed[row];
    }
}

INLINE void permute(u32 *s, Permutation permutation, u32 rounds, Lookup lookup) {
    NO_UNROLL for (u32 round = 0; round < rounds; round++) groestl_round(s, permutation, round, lookup);
}

INLINE void groestl(u32 *value, Lookup lookup) {
    // The initial value is zero but for the digest's size, in the last column of row 6.
    const u32 size_word = 7 * ROW_WORDS - 1, digest_size = 2 << 24;
    u32 p[WORDS] = {0}, q[WORDS];
    slice(p, ROW_WORDS, value);
    p[2] = 0x80;
    p[WORDS - 1] = 1 << 24; // the count of blocks
    UNROLL for (int i = 0; i < WORDS; i++) q[i] = ~p[i];
    p[size_word] ^= digest_size;

    permute(p, P, ROUNDS, lookup);
    permute(q, Q, ROUNDS, lookup);
    p[size_word] ^= digest_size;
    UNROLL for (int i = 0; i < WORDS; i++) p[i] = q[i] ^= ~p[i];

    // Apart from the loop, the last round loses the columns that are not in the digest.
    permute(p, P, ROUNDS - 1, lookup);
    groestl_round(p, P, ROUNDS - 1, lookup);
    UNROLL for (int i = 0; i < WORDS; i++) p[i] ^= q[i];
    unslice(value, p + ROW_WORDS / 2, ROW_WORDS);
}

STAGE(groestl512, 2) {
    SHARE_TABLE(lookup, 1);
    UPDATE(value, groestl(value, lookup));
}
