// CubeHash16/32-512. The table holds the initial state.
#include "stage.h"

INLINE void half_round(u32 *s, int turn, int low_swap, int high_swap) {
    u32 old[32];
    UNROLL for (int i = 0; i < 32; i++) old[i] = s[i];
    UNROLL for (int i = 0; i < 16; i++) {
        const u32 sum = add_on_multiplier(old[16 + i], old[i], hidden_one());
        s[i] = sum ^ rotl32(old[i ^ low_swap], turn);
        s[16 + (i ^ high_swap)] = sum;
    }
}

// Sixteen rounds. After every two, every word is back in its own register.
INLINE void stir(u32 *s) {
    _Pragma("unroll 8") for (int round = 0; round < 16; round++) {
        half_round(s, 7, 8, 2);
        half_round(s, 11, 4, 1);
    }
}

INLINE void cubehash(u32 *value, const GLOBAL u32 *table) {
    u32 s[32];
    load_words(s, table, 32);
    UNROLL for (int i = 0; i < 8; i++) s[i] ^= value[i];
    // Two blocks of message, one of padding, and then ten times as many rounds as a block has.
    NO_UNROLL for (int block = 0; block < 13; block++) {
        stir(s);
        if (block == 0) {
            UNROLL for (int i = 0; i < 8; i++) s[i] ^= value[8 + i];
        }
        if (block == 1) s[0] ^= 0x80;
        if (block == 2) s[31] ^= 1;
    }
    UNROLL for (int i = 0; i < 16; i++) value[i] = s[i];
}

STAGE(cubehash512, 3) { UPDATE(value, cubehash(value, table)); }
