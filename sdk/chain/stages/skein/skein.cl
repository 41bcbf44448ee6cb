// Skein-512-512. The table holds the state after the configuration block.
#include "wide.h"

#define ROUNDS 72
#define MESSAGE_BLOCK 48
#define OUTPUT_BLOCK 63

INLINE void add_subkey(u64 *x, const u64 *keys, const u64 *tweaks, int n) {
    UNROLL for (int i = 0; i < 5; i++) x[i] += keys[(n + i) % 9];
    x[5] += keys[(n + 5) % 9] + tweaks[n % 3];
    x[6] += keys[(n + 6) % 9] + tweaks[(n + 1) % 3];
    x[7] += keys[(n + 7) % 9] + n;
}

// Encrypts x under the tweak of an input that is a single block.
INLINE void threefish(u64 *x, const u64 *key, u64 block_type, u64 length) {
    const int turns[8][4] = {
        {46, 36, 19, 37}, {33, 27, 14, 42}, {17, 49, 36, 39}, {44, 9, 54, 56},
        {39, 30, 34, 24}, {13, 50, 10, 17}, {25, 29, 39, 43}, {8, 35, 56, 22},
    };
    // The words stay in place, and each round pairs them differently.
    const int pairs[4][8] = {
        {0, 1, 2, 3, 4, 5, 6, 7}, {2, 1, 4, 7, 6, 5, 0, 3}, {4, 1, 6, 3, 0, 5, 2, 7}, {6, 1, 0, 7, 2, 5, 4, 3},
    };
    const u64 flags = (u64)3 << 62 | block_type << 56, tweaks[3] = {length, flags, length ^ flags};
    u64 keys[9];
    keys[8] = 0x1bd11bdaa9fc1a22;
    UNROLL for (int i = 0; i < 8; i++) keys[8] ^= keys[i] = key[i];

    UNROLL for (int round = 0; round < ROUNDS; round++) {
        if (round % 4 == 0) add_subkey(x, keys, tweaks, round / 4);
        UNROLL for (int i = 0; i < 4; i++) {
            const int a = pairs[round % 4][2 * i], b = pairs[round % 4][2 * i + 1];
            x[a] += x[b];
            x[b] = rotl64(x[b], turns[round % 8][i]) ^ x[a];
        }
    }
    add_subkey(x, keys, tweaks, ROUNDS / 4);
}

INLINE void skein(u32 *value, const GLOBAL u32 *table) {
    u64 h[8], m[8], x[8], output[8] = {0};
    read_little_endian(m, value);
    UNROLL for (int i = 0; i < 8; i++) {
        h[i] = table_word(table, i);
        x[i] = m[i];
    }
    threefish(x, h, MESSAGE_BLOCK, 64);
    UNROLL for (int i = 0; i < 8; i++) h[i] = x[i] ^ m[i];
    threefish(output, h, OUTPUT_BLOCK, 8);
    write_little_endian(value, output);
}

STAGE(skein512, 4) { UPDATE(value, skein(value, table)); }
