// Hamsi-512: four rows of eight words.
#include "gates.h"
#include "stage.h"

// The parts of the table. The first is by four bits of a block, by pair of words and by the bits'
// value, so that threads who look up different values use different banks.
#define CODEWORD_PAIRS (16 * 8 * 16)
#define INITIAL (2 * CODEWORD_PAIRS)
#define CONSTANTS (INITIAL + 16)
#define FINAL_CONSTANTS (CONSTANTS + 32)

BITWISE3(second_output, (a & ~b) | (c & (a | ~b)))
BITWISE3(last_output, ~((a & c) | (b & ~c)))

// Adds the constants to a column, whose words lie a row apart, and applies the S-box. The additions
// also change the basis, to one in which a search found six gates to be enough.
INLINE void substitute(u32 *x, const u32 *constants) {
    const u32 a = x[0] ^ constants[0], b = xor3(a, x[16], constants[16]);
    const u32 c = xor3(a, x[24], constants[24]), d = xor3(b, x[8], constants[8]);
    const u32 p = xor_and(c, a, b), q = xor_or(b, a, c);
    x[0] = xor3(a, d, p);
    x[8] = second_output(d, p, q);
    x[16] = xor_and_not(p, d, q);
    x[24] = last_output(b, d, p);
}

INLINE u32 turned(u32 x, int left) { return left % 32 ? rotl32(x, left % 32) : x; }

// The last rotations of words i and k are left owed, to be joined with the next ones.
INLINE void diffuse(u32 *s, int *owed, int i, int j, int k, int l) {
    const u32 a = turned(s[i], owed[i] + 13), c = turned(s[k], owed[k] + 3);
    s[j] = rotl32(turned(s[j], owed[j]) ^ a ^ c, 1);
    s[l] = rotl32(turned(s[l], owed[l]) ^ c ^ a << 3, 7);
    s[i] = a ^ s[j] ^ s[l];
    s[k] = c ^ s[l] ^ s[j] << 7;
    owed[i] = 5, owed[j] = 0, owed[k] = 22, owed[l] = 0;
}

INLINE void hamsi_round(u32 *s, const u32 *constants, u32 round) {
    int owed[32] = {0};
    s[1] ^= round;
    UNROLL for (int i = 0; i < 8; i++) substitute(s + i, constants + i);
    UNROLL for (int i = 0; i < 8; i++) diffuse(s, owed, i, 8 + (i + 1) % 8, 16 + (i + 2) % 8, 24 + (i + 3) % 8);
    diffuse(s, owed, 0, 2, 5, 7);
    diffuse(s, owed, 16, 19, 21, 22);
    diffuse(s, owed, 9, 11, 12, 14);
    diffuse(s, owed, 25, 26, 28, 31);
    UNROLL for (int i = 0; i < 32; i++) s[i] = turned(s[i], owed[i]);
}

INLINE void add_codeword(u32 *m, const LOCAL uint2 *codewords, u32 place, u32 bits) {
    UNROLL for (int pair = 0; pair < 8; pair++) {
        const uint2 words = (codewords + 8 * 16 * place + bits)[16 * pair];
        m[2 * pair] ^= words.x;
        m[2 * pair + 1] ^= words.y;
    }
}

INLINE void hamsi(u32 *value, const GLOBAL u32 *table, const LOCAL uint2 *codewords) {
    u32 h[16];
    load_words(h, table + INITIAL, 16);
    NO_UNROLL for (int block = 0; block < 10; block++) {
        const bool last = block == 9;
        u32 m[16] = {0}, s[32], constants[32];
        if (block < 8) {
            UNROLL for (int i = 0; i < 16; i++) add_codeword(m, codewords, i, value[i / 8] >> i % 8 * 4 & 15);
            UNROLL for (int i = 0; i < 14; i++) value[i] = value[i + 2];
        } else {
            // The padding and then the length have one bit each.
            add_codeword(m, codewords, last ? 12 : 1, last ? 2 : 8);
        }

        UNROLL for (int i = 0; i < 16; i++) {
            const int place = (i / 2 * 4 + i % 2) ^ i / 4 % 2 * 2;
            s[place] = m[i];
            s[place ^ 2] = h[i];
        }
        load_words(constants, table + (last ? FINAL_CONSTANTS : CONSTANTS), 32);
        NO_UNROLL for (u32 round = 0; round < (last ? 12 : 6); round++) hamsi_round(s, constants, round);
        UNROLL for (int i = 0; i < 16; i++) h[i] ^= s[i < 8 ? i : 8 + i];
    }
    UNROLL for (int i = 0; i < 16; i++) value[i] = swap_bytes(h[i]);
}

STAGE(hamsi512, 2) {
    SHARED uint2 codewords[CODEWORD_PAIRS];
    for (u32 i = local_id(); i < CODEWORD_PAIRS; i += group_size()) codewords[i] = ((const GLOBAL uint2 *)table)[i];
    group_barrier();
    UPDATE(value, hamsi(value, table, codewords));
}
