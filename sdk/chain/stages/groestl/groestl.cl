// Groestl-512. The state is sixteen columns, each with its first row in the lowest byte.
#include "circulant.h"

#define ROUNDS 14

typedef enum { P, Q } Permutation;

INLINE void groestl_round(u64 *s, Permutation permutation, u32 round, Lookup lookup) {
    const int shifts[2][8] = {{0, 1, 2, 3, 4, 5, 6, 11}, {1, 3, 5, 11, 0, 2, 4, 6}};
    u64 old[16];
    UNROLL for (int column = 0; column < 16; column++) {
        const u32 counter = column << 4 ^ round;
        old[column] = s[column] ^ (permutation == P ? join_halves(counter, 0) : ~join_halves(0, counter << 24));
    }
    UNROLL for (int column = 0; column < 16; column++) {
        u64 sources[8];
        UNROLL for (int row = 0; row < 8; row++) sources[row] = old[(column + shifts[permutation][row]) % 16];
        s[column] = substitute_and_mix(lookup, sources);
    }
}

INLINE void permute(u64 *s, Permutation permutation, u32 rounds, Lookup lookup) {
    NO_UNROLL for (u32 round = 0; round < rounds; round++) groestl_round(s, permutation, round, lookup);
}

INLINE void groestl(u32 *value, Lookup lookup) {
    // The last columns of the initial value and of the padding.
    const u64 digest_size = (u64)2 << 48, block_count = (u64)1 << 56;
    u64 p[16] = {0}, q[16];
    read_little_endian(p, value);
    p[8] = 0x80;
    p[15] = block_count;
    UNROLL for (int i = 0; i < 16; i++) q[i] = p[i];
    p[15] ^= digest_size;

    permute(p, P, ROUNDS, lookup);
    permute(q, Q, ROUNDS, lookup);
    p[15] ^= digest_size;
    UNROLL for (int i = 0; i < 16; i++) p[i] = q[i] ^= p[i];

    // Apart from the loop, the last round loses the columns that are not in the digest.
    permute(p, P, ROUNDS - 1, lookup);
    groestl_round(p, P, ROUNDS - 1, lookup);
    UNROLL for (int i = 8; i < 16; i++) p[i] ^= q[i];
    write_little_endian(value, p + 8);
}

STAGE(groestl512, 2) {
    SHARE_TABLE(lookup, 2);
    UPDATE_EACH(value, groestl(value, lookup));
}
