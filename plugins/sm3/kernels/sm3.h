// SM3, as in GB/T 32905-2016. Blocks and states are big-endian words, already swapped.
#include "pipes.h"

#define SM3_ROUNDS 64
#define SM3_WORDS (SM3_ROUNDS + 4)

// Which additions go to the multiplier. That pays on NVIDIA cards since Volta, for all but constants.
typedef enum { OFFLOAD_NONE, OFFLOAD_STATE, OFFLOAD_STATE_AND_MESSAGE } Offload;

CONSTANT u32 sm3_initial[8] = {
    0x7380166f, 0x4914b2b9, 0x172442d7, 0xda8a0600, 0xa96f30bc, 0x163138aa, 0xe38dee4d, 0xb0fb0e4e,
};

BITWISE3(sm3_parity, a ^ b ^ c)
BITWISE3(sm3_majority, (a & b) | (a & c) | (b & c))
BITWISE3(sm3_choice, (a & b) | (~a & c))

// Extends sixteen words to SM3_WORDS.
INLINE void sm3_expand(u32 *w) {
    UNROLL for (int j = 16; j < SM3_WORDS; j++) {
        const u32 x = w[j - 16] ^ w[j - 9] ^ rotl32(w[j - 3], 15);
        w[j] = x ^ rotl32(x, 15) ^ rotl32(x, 23) ^ rotl32(w[j - 13], 7) ^ w[j - 6];
    }
}

INLINE u32 sm3_sum(u32 a, u32 b, u32 c, u32 one) { return add_on_multiplier(c, add_on_multiplier(b, a, one), one); }

// Runs round j on the registers A to H.
INLINE void sm3_round(u32 *v, int j, const u32 *w, Offload offload) {
    const u32 a = v[0], b = v[1], c = v[2], d = v[3], e = v[4], f = v[5], g = v[6], h = v[7];
    const u32 ff = j < 16 ? sm3_parity(a, b, c) : sm3_majority(a, b, c);
    const u32 gg = j < 16 ? sm3_parity(e, f, g) : sm3_choice(e, f, g);
    const u32 constant_j = rotl32(j < 16 ? 0x79cc4519 : 0x7a879d8a, j % 32);
    const u32 one = offload == OFFLOAD_NONE ? 1 : fresh_hidden_one();
    const u32 message_one = offload == OFFLOAD_STATE_AND_MESSAGE ? one : 1;

    const u32 a12 = rotl32(a, 12);
    const u32 ss1 = rotl32(add_on_multiplier(e, opaque(a12 + constant_j), one), 7);
    const u32 tt1 = sm3_sum(add_on_multiplier(d, w[j] ^ w[j + 4], message_one), ff, ss1 ^ a12, one);
    const u32 tt2 = sm3_sum(add_on_multiplier(h, w[j], message_one), gg, ss1, one);

    v[0] = tt1, v[1] = a, v[2] = rotl32(b, 9), v[3] = c;
    v[4] = sm3_parity(tt2, rotl32(tt2, 9), rotl32(tt2, 17)), v[5] = e, v[6] = rotl32(f, 19), v[7] = g;
}

INLINE void sm3_compress(u32 *state, const u32 *block, Offload offload) {
    u32 w[SM3_WORDS], v[8];
    UNROLL for (int j = 0; j < 16; j++) w[j] = block[j];
    UNROLL for (int i = 0; i < 8; i++) v[i] = state[i];
    sm3_expand(w);
    UNROLL for (int j = 0; j < SM3_ROUNDS; j++) sm3_round(v, j, w, offload);
    UNROLL for (int i = 0; i < 8; i++) state[i] ^= v[i];
}
