// ECHO-512: four columns of four AES blocks.
#include "lookup.h"

#define ROUNDS 10
// The count of message bits, and the digest's size.
#define LENGTH 512
// The table holds that of AES for rows 0 and 2, and then the state after the first substitution,
// but for the message's column.
#define SUBSTITUTED 512

// Two tables spare two of a column's three rotations, but have only half the banks each. So odd
// threads take rows 2 and 3 while even threads take rows 0 and 1, and the other way round. That leaves
// an odd thread's columns two places on, and after two rounds they are back.
// The key is given rotated right by a byte.
INLINE void aes_round(u32 *block, const u32 *key, Lookup own) {
    const int odd = local_id() % 2, row = 2 * odd;
    const Lookup other = own + (odd ? -4 : 4);
    u32 mixed[4];
    UNROLL for (int i = 0; i < 4; i++) {
        const u32 turned = look_up(own, block[(i + 1) % 4], row + 1) ^ look_up(other, block[(i + 3) % 4], 3 - row) ^ key[i];
        mixed[i] = xor3(look_up(own, block[i], row), look_up(other, block[(i + 2) % 4], 2 - row), rotl32(turned, 8));
    }
    UNROLL for (int i = 0; i < 4; i++) block[i] = mixed[i];
}

INLINE void substitute(u32 *s, int first, int count, u32 round, Lookup aes) {
    const u32 odd = opaque(local_id() % 2), even = 1 - odd, counter = rotr32(LENGTH + 16 * round, 8);
    UNROLL for (int i = first; i < first + count; i++) {
        const u32 key[4] = {(counter + (i << 24)) * even, 0, (counter + (i << 24)) * odd, 0}, salt[4] = {0};
        aes_round(s + 4 * i, key, aes);
        aes_round(s + 4 * i, salt, aes);
    }
}

INLINE void shift_and_mix(u32 *s) {
    u32 old[64];
    UNROLL for (int i = 0; i < 64; i++) old[i] = s[i];
    UNROLL for (int column = 0; column < 4; column++) {
        UNROLL for (int word = 0; word < 4; word++) {
            const int top = 16 * column + word;
            const u32 a = old[top], b = old[(top + 20) % 64], c = old[(top + 40) % 64], d = old[(top + 60) % 64];
            const u32 ab = opaque(a ^ b), bc = opaque(b ^ c), cd = opaque(c ^ d);
            s[top] = add_doubled(b ^ cd, ab, AES_FIELD);
            s[top + 4] = add_doubled(a ^ cd, bc, AES_FIELD);
            s[top + 8] = add_doubled(d ^ ab, cd, AES_FIELD);
            // MixColumns keeps the sum of a column.
            s[top + 12] = xor3(xor3(ab, cd, s[top]), s[top + 4], s[top + 8]);
        }
    }
}

INLINE void echo(u32 *value, const GLOBAL u32 *substituted, Lookup aes) {
    u32 s[64];
    load_words(s, substituted, 64);
    UNROLL for (int i = 0; i < 16; i++) s[32 + i] = value[i];
    substitute(s, 8, 4, 0, aes);
    shift_and_mix(s);
    NO_UNROLL for (u32 round = 1; round < ROUNDS - 1; round++) {
        substitute(s, 0, 16, round, aes);
        shift_and_mix(s);
    }
    // Apart from the loop, the last round loses the half that is not in the digest.
    substitute(s, 0, 16, ROUNDS - 1, aes);
    shift_and_mix(s);
    UNROLL for (int i = 0; i < 16; i++) value[i] ^= (i % 4 ? 0 : LENGTH) ^ s[i] ^ s[32 + i];
}

STAGE(echo512, 2) {
    SHARE_TABLE(aes, 2);
    UPDATE(value, echo(value, table + SUBSTITUTED, aes));
}
