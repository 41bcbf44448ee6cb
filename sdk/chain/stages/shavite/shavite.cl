// SHAvite-3-512. The table holds that of AES and then the initial value.
#include "lookup.h"

// The count of message bits, and the digest's size.
#define LENGTH 512
#define INITIAL 256

// SubBytes, ShiftRows and MixColumns. It adds no key.
INLINE void aes_round(u32 *block, Lookup aes) {
    u32 mixed[4];
    UNROLL for (int column = 0; column < 4; column++) {
        mixed[column] = look_up(aes, block[column], 0);
        UNROLL for (int row = 1; row < 4; row++)
            mixed[column] ^= rotl32(look_up(aes, block[(column + row) % 4], row), 8 * row);
    }
    UNROLL for (int column = 0; column < 4; column++) block[column] = mixed[column];
}

INLINE void add_encrypted(u32 *to, const u32 *from, const u32 *keys, Lookup aes) {
    u32 x[4] = {from[0], from[1], from[2], from[3]};
    UNROLL for (int round = 0; round < 4; round++) {
        UNROLL for (int i = 0; i < 4; i++) x[i] ^= keys[4 * round + i];
        aes_round(x, aes);
    }
    UNROLL for (int i = 0; i < 4; i++) to[i] ^= x[i];
}

// Derives the keys of round 2 * pair + 1. Four of them take in the counter: see shavite.go.
INLINE void expand_by_aes(u32 *keys, int pair, Lookup aes) {
    UNROLL for (int at = 0; at < 32; at += 4) {
        u32 x[4] = {keys[at + 1], keys[at + 2], keys[at + 3], keys[at]};
        aes_round(x, aes);
        const int counter_word = at == 0 ? 0 : at == 4 ? 3 : at == 28 ? 2 : 1;
        const int counter_pair = at == 0 ? 0 : at == 4 ? 2 : at == 28 ? 4 : at == 24 ? 6 : -1;
        if (counter_pair >= 0 && pair == counter_pair) {
            x[counter_word] ^= LENGTH;
            x[3] = ~x[3];
        }
        UNROLL for (int i = 0; i < 4; i++) keys[at + i] = x[i] ^ keys[(at + i + 28) % 32];
    }
}

INLINE void shavite(u32 *value, const GLOBAL u32 *initial, Lookup aes) {
    u32 keys[32] = {0}, p[16];
    UNROLL for (int i = 0; i < 16; i++) keys[i] = value[i];
    keys[16] = 0x80;
    keys[27] = keys[31] = LENGTH << 16;
    load_words(p, initial, 16);

    NO_UNROLL for (int pair = 0; pair < 7; pair++) {
        add_encrypted(p, p + 4, keys, aes);
        add_encrypted(p + 8, p + 12, keys + 16, aes);
        expand_by_aes(keys, pair, aes);
        add_encrypted(p + 12, p, keys, aes);
        add_encrypted(p + 4, p + 8, keys + 16, aes);

        UNROLL for (int i = 0; i < 32; i++) keys[i] ^= keys[(i + 25) % 32];
        // Each round moves the four branches on by one place.
        UNROLL for (int i = 0; i < 8; i++) {
            const u32 first = p[i];
            p[i] = p[8 + i];
            p[8 + i] = first;
        }
    }
    load_words(value, initial, 16);
    UNROLL for (int i = 0; i < 16; i++) value[i] ^= p[i];
}

STAGE(shavite512, 2) {
    SHARE_TABLE(aes, 1);
    UPDATE(value, shavite(value, table + INITIAL, aes));
}
