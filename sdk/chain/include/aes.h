// The round of AES. A block is four columns, each with its first row in the lowest byte.
#include "lookup.h"

// The words of the table that SHARE_TABLE(aes, 1) takes.
#define AES_TABLE_WORDS 256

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
