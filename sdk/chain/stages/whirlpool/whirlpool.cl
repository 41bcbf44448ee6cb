// Whirlpool. The state is eight rows, each with its first column in the lowest byte. The table goes
// on with the round constants and the first block's round keys.
#include "circulant.h"

#define ROUNDS 10

// A round without its key.
INLINE void mix(u64 *s, Lookup lookup) {
    u64 old[8];
    UNROLL for (int row = 0; row < 8; row++) old[row] = s[row];
    UNROLL for (int row = 0; row < 8; row++) {
        u64 sources[8];
        UNROLL for (int column = 0; column < 8; column++) sources[column] = old[(row - column) & 7];
        s[row] = substitute_and_mix(lookup, sources);
    }
}

INLINE void hash(u32 *value, const GLOBAL u32 *constants, Lookup lookup) {
    u64 s[8], key[8], fed_forward[8];
    read_little_endian(s, value);
    NO_UNROLL for (int round = 0; round < ROUNDS; round++) {
        mix(s, lookup);
        UNROLL for (int i = 0; i < 8; i++) s[i] ^= table_word(constants, ROUNDS + 8 * round + i);
    }

    // The second block is the padding, which ends in the length, big-endian.
    const u64 padding[8] = {0x80, 0, 0, 0, 0, 0, 0, (u64)2 << 48};
    read_little_endian(key, value);
    UNROLL for (int i = 0; i < 8; i++) {
        key[i] ^= s[i];
        s[i] = fed_forward[i] = key[i] ^ padding[i];
    }
    NO_UNROLL for (int round = 0; round < ROUNDS; round++) {
        mix(key, lookup);
        key[0] ^= table_word(constants, round);
        mix(s, lookup);
        UNROLL for (int i = 0; i < 8; i++) s[i] ^= key[i];
    }
    UNROLL for (int i = 0; i < 8; i++) s[i] ^= fed_forward[i];
    write_little_endian(value, s);
}

STAGE(whirlpool, 2) {
    SHARE_TABLE(lookup, 2);
    UPDATE_EACH(value, hash(value, table + CIRCULANT_TABLE_WORDS, lookup));
}
