// Fugue-512: a ring of 36 columns, each with its first row in the lowest byte. The table holds the
// S-box times 1, 1, 7 and 4, and then the initial state.
#include "lookup.h"

#define COLUMNS 36
#define INITIAL 256

// Turning the ring only renames registers, if a loop's body turns it all the way round.
INLINE void turn(u32 *s, int right) {
    u32 old[COLUMNS];
    UNROLL for (int i = 0; i < COLUMNS; i++) old[i] = s[i];
    UNROLL for (int i = 0; i < COLUMNS; i++) s[(i + right) % COLUMNS] = old[i];
}

INLINE u32 pick(u32 low, u32 high, int a, int b, int c, int d) { return permute_bytes(low, high, a | b << 4 | c << 8 | d << 12); }

// Row i of output j takes from column j + i, and the jth factor of row i's own sum. Rows two apart
// of outputs two apart thus need only two columns, and one instruction picks their four bytes from
// two entries.
INLINE void super_mix(u32 *s, Lookup lookup) {
    u32 entries[4][4], row_sums[4], mixed[2][2];
    UNROLL for (int row = 0; row < 4; row++) {
        u32 *e = entries[row];
        UNROLL for (int column = 0; column < 4; column++) e[column] = look_up(lookup, s[column], row);
        row_sums[row] = xor3(e[row ^ 1], e[row ^ 2], e[row ^ 3]);
    }
    UNROLL for (int j = 0; j < 2; j++) {
        UNROLL for (int i = 0; i < 2; i++) {
            mixed[j][i] = pick(row_sums[i], row_sums[i + 2], j, j + 2, j + 4, j + 6);
            UNROLL for (int row = 0; row < 4; row++) {
                const int near = (i - row) & 3, far = near ^ 2;
                mixed[j][i] ^= pick(entries[row][j + i], entries[row][(j + i) ^ 2], near, near + 4, far + 4, far);
            }
        }
    }
    UNROLL for (int j = 0; j < 4; j++) s[j] = permute_bytes(mixed[j % 2][0], mixed[j % 2][1], j < 2 ? 0x6240 : 0x7351);
}

INLINE void subrounds(u32 *s, int count, Lookup lookup) {
    UNROLL for (int n = 0; n < count; n++) {
        turn(s, 3);
        UNROLL for (int i = 0; i < 3; i++) {
            s[i] ^= s[4 + i];
            s[COLUMNS / 2 + i] ^= s[4 + i];
        }
        super_mix(s, lookup);
    }
}

INLINE void absorb(u32 *s, u32 word, Lookup lookup) {
    s[22] ^= s[0];
    s[0] = word;
    s[8] ^= word;
    s[1] ^= s[24];
    s[4] ^= s[27];
    s[7] ^= s[30];
    subrounds(s, 4, lookup);
}

// Adds the first column to four others, three of which move on by one in the later steps.
INLINE void spread(u32 *s, int step) {
    s[4] ^= s[0];
    UNROLL for (int i = 1; i < 4; i++) s[9 * i + (step >= i)] ^= s[0];
}

INLINE void fugue(u32 *value, const GLOBAL u32 *table, Lookup lookup) {
    u32 s[COLUMNS], m[18] = {0};
    load_words(s, table + INITIAL, COLUMNS);
    UNROLL for (int i = 0; i < 16; i++) m[i] = value[i];
    m[17] = 0x00020000; // the length, big-endian

    NO_UNROLL for (int left = 18; left > 0; left -= 3) {
        UNROLL for (int i = 0; i < 3; i++) absorb(s, m[i], lookup);
        UNROLL for (int i = 0; i < 15; i++) m[i] = m[i + 3];
    }
    NO_UNROLL for (int done = 0; done < 32; done += 4) subrounds(s, 4, lookup);
    NO_UNROLL for (int round = 0; round < 13; round++) {
        UNROLL for (int step = 0; step < 4; step++) {
            spread(s, step);
            turn(s, step < 3 ? 9 : 8);
            super_mix(s, lookup);
        }
    }
    spread(s, 0);
    UNROLL for (int i = 0; i < 16; i++) value[i] = s[i < 4 ? 1 + i : i / 4 * 9 + i % 4];
}

STAGE(fugue512, 3) {
    SHARE_TABLE(lookup, 1);
    UPDATE(value, fugue(value, table, lookup));
}
