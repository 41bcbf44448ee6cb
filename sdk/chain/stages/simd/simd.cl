// SIMD-512, with a whole transform in each thread's registers. The names are those of the Go files.
#include "bytes.h"
#include "stage.h"

// The parts of the table.
#define INITIAL 0
#define LENGTH_ROWS 32
#define FACTORS (LENGTH_ROWS + 32 * 8)
#define PADDING_TERMS (FACTORS + 32 * 16)

// Returns the residue modulo 257, from -128 to 128, of a number within 2^30 of zero. The first
// product wraps round to the fraction of n / 257, close enough that the second is exact.
INLINE int reduce(int n) {
    const u32 unit = 0xffffffff / 257;
    return (int)((u64)(int)(n * unit + unit / 4) * 257 >> 32);
}

INLINE void butterfly(int *a, int *b, int factor) {
    const int old = *a;
    *a = old + *b * factor;
    *b = old - *b * factor;
}

// The transform of eight points, whose root of unity is 4. Its input is in bit-reversed order.
INLINE void transform_eight(int *x) {
    UNROLL for (int span = 1; span < 8; span *= 2) {
        UNROLL for (int i = 0; i < 8; i++)
            if (!(i & span)) butterfly(&x[i], &x[i + span], 1 << 8 / span * (i % span));
    }
}

// Leaves point i in the lower half of y[i], and point i + 128 in the upper.
INLINE void transform(u32 *y, const u32 *message, const GLOBAL u32 *table) {
    // Every eighth coefficient from the jth on is in coefficients[0][j] and coefficients[1][j].
    u32 coefficients[2][8], totals[8];
    UNROLL for (int i = 0; i < 4; i++) {
        const u32 *m = message + i / 2 * 8 + i % 2;
        transpose_bytes(&coefficients[i / 2][i % 2 * 4], m[0], m[2], m[4], m[6]);
    }
    // These make up for the factors being one short.
    UNROLL for (int j = 0; j < 8; j++)
        totals[j] = dot_bytes(coefficients[0][j], 0x01010101, dot_bytes(coefficients[1][j], 0x01010101, 0));

    UNROLL for (int point = 0; point < 32; point++) {
        u32 factors[16];
        load_words(factors, table + FACTORS + 16 * point, 16);
        int x[8];
        UNROLL for (int j = 0; j < 8; j++) {
            const u32 sum = dot_bytes(coefficients[0][j], factors[2 * j], totals[j]);
            x[(j & 1) << 2 | (j & 2) | j >> 2] = dot_bytes(coefficients[1][j], factors[2 * j + 1], sum);
        }
        x[7] += table[PADDING_TERMS + point];
        transform_eight(x);
        UNROLL for (int i = 0; i < 4; i++) y[point + 32 * i] = permute_bytes(reduce(x[i]), reduce(x[i + 4]), 0x5410);
    }
}

// Returns the factor, a byte, times point i, in the lower half of a word.
INLINE u32 scaled_point(const u32 *y, int i, u32 factor) {
    if (i < 128) return factor * y[i];
#ifdef INLINE_PTX
    // A shifted word would be kept for its next use, in a register that cannot be spared.
    u32 product;
    asm("dp2a.lo.u32.u32 %0, %1, %2, 0;" : "=r"(product) : "r"(y[i - 128]), "r"(factor << 8));
    return product;
#else
    return factor * (y[i - 128] >> 16);
#endif
}

INLINE void expand_row(u32 *row, const u32 *y, int n) {
    const int row_order[32] = {
        4,  6,  0,  2,  7,  5,  3,  1,  15, 11, 12, 8,  9,  13, 10, 14,
        17, 18, 23, 20, 22, 21, 16, 19, 30, 24, 25, 31, 27, 29, 28, 26,
    };
    const int i = row_order[n], factor = i < 16 ? 185 : 233, apart = i < 16 ? 1 : 128;
    const int first = i < 16 ? 16 * i : 16 * (i % 8) + i / 24;
    UNROLL for (int j = 0; j < 8; j++)
        row[j] = permute_bytes(scaled_point(y, first + 2 * j, factor), scaled_point(y, first + 2 * j + apart, factor), 0x5410);
}

// Step n of 36.
INLINE void ladder_step(u32 *s, int n, const u32 *input) {
    const int turns[5][4] = {{3, 23, 17, 27}, {28, 19, 22, 7}, {29, 9, 15, 5}, {4, 13, 10, 25}, {4, 13, 10, 25}};
    const int partners[7] = {1, 6, 2, 3, 5, 7, 4};
    u32 turned[8];
    UNROLL for (int j = 0; j < 8; j++) turned[j] = rotl32(s[j], turns[n / 8][n % 4]);
    UNROLL for (int j = 0; j < 8; j++) {
        const u32 a = s[j], b = s[8 + j], c = s[16 + j], d = s[24 + j];
        const u32 mixed = n % 8 < 4 ? (a & b) | (~a & c) : (a & b) | (c & (a | b));
        const u32 sum = add_on_multiplier(mixed, add_on_multiplier(d, input[j], hidden_one()), hidden_one());
        s[j] = rotl32(sum, turns[n / 8][(n + 1) % 4]) + turned[j ^ partners[n % 7]];
        s[8 + j] = turned[j];
        s[16 + j] = b;
        s[24 + j] = c;
    }
}

INLINE void compress_message(u32 *s, const u32 *message, const GLOBAL u32 *table) {
    u32 y[128], row[8];
    transform(y, message, table);
    load_words(s, table + INITIAL, 32);
    UNROLL for (int i = 0; i < 16; i++) s[i] ^= message[i];
    UNROLL for (int n = 0; n < 36; n++) {
        if (n < 32) expand_row(row, y, n);
        else load_words(row, table + INITIAL + 8 * (n - 32), 8);
        ladder_step(s, n, row);
    }
}

INLINE void compress_length(u32 *s, const GLOBAL u32 *table) {
    u32 old[32], row[8];
    UNROLL for (int i = 0; i < 32; i++) old[i] = s[i];
    s[0] ^= 512;
    UNROLL for (int n = 0; n < 32; n++) {
        load_words(row, table + LENGTH_ROWS + 8 * n, 8);
        ladder_step(s, n, row);
    }
    UNROLL for (int i = 0; i < 4; i++) ladder_step(s, 32 + i, old + 8 * i);
}

INLINE void simd(u32 *value, const GLOBAL u32 *table) {
    u32 s[32];
    compress_message(s, value, table);
    compress_length(s, table);
    UNROLL for (int i = 0; i < 16; i++) value[i] = s[i];
}

STAGE(simd512, 1) { UPDATE(value, simd(value, table)); }
