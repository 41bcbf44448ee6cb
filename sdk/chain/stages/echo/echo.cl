// ECHO-512: four columns of four AES blocks. The table holds that of AES, and then the state after
// the first substitution, but for the message's column.
#include "aes.h"
#include "pipes.h"

#define ROUNDS 10
// The count of message bits, and the digest's size.
#define LENGTH 512

INLINE void substitute(u32 *s, int first, int count, u32 round, Lookup aes) {
    UNROLL for (int i = first; i < first + count; i++) {
        aes_round(s + 4 * i, aes);
        s[4 * i] ^= LENGTH + 16 * round + i;
        aes_round(s + 4 * i, aes);
    }
}

BITWISE3(masked_sum, (a ^ b) & c)

// Returns the rest plus twice the sum of a and b, in each of four bytes. Both the doubling and the
// reduction are multiplications.
INLINE u32 add_doubled(u32 rest, u32 a, u32 b) {
    return rest ^ masked_sum(a, b, 0x7f7f7f7f) * (2 * hidden_one(1)) ^ multiply_high(masked_sum(a, b, 0x80808080), 0x1b << 25);
}

INLINE void shift_and_mix(u32 *s) {
    u32 old[64];
    UNROLL for (int i = 0; i < 64; i++) old[i] = s[i];
    UNROLL for (int column = 0; column < 4; column++) {
        UNROLL for (int word = 0; word < 4; word++) {
            const int top = 16 * column + word;
            const u32 a = old[top], b = old[(top + 20) % 64], c = old[(top + 40) % 64], d = old[(top + 60) % 64];
            s[top] = add_doubled(b ^ c ^ d, a, b);
            s[top + 4] = add_doubled(c ^ d ^ a, b, c);
            s[top + 8] = add_doubled(d ^ a ^ b, c, d);
            // MixColumns keeps the sum of a column.
            s[top + 12] = (b ^ c ^ d) ^ a ^ s[top] ^ s[top + 4] ^ s[top + 8];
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
    SHARE_TABLE(aes, 1);
    UPDATE_EACH(value, echo(value, table + AES_TABLE_WORDS, aes));
}
