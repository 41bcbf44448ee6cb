// Blue Midnight Wish 512. The names are those of bmw.go.
#include "wide.h"

INLINE u64 spread(int n, u64 x) {
    switch (n) {
    case 0: return x >> 1 ^ x << 3 ^ rotl64(x, 4) ^ rotl64(x, 37);
    case 1: return x >> 1 ^ x << 2 ^ rotl64(x, 13) ^ rotl64(x, 43);
    case 2: return x >> 2 ^ x << 1 ^ rotl64(x, 19) ^ rotl64(x, 53);
    case 3: return x >> 2 ^ x << 2 ^ rotl64(x, 28) ^ rotl64(x, 59);
    default: return x ^ x >> (n - 3);
    }
}

INLINE u64 shift(u64 x, int left) { return left > 0 ? x << left : x >> -left; }

INLINE void diffuse(u64 *w, const u64 *x) {
    w[0] = x[5] - x[7] + x[10] + x[13] + x[14];
    w[1] = x[6] - x[8] + x[11] + x[14] - x[15];
    w[2] = x[0] + x[7] + x[9] - x[12] + x[15];
    w[3] = x[0] - x[1] + x[8] - x[10] + x[13];
    w[4] = x[1] + x[2] + x[9] - x[11] - x[14];
    w[5] = x[3] - x[2] + x[10] - x[12] + x[15];
    w[6] = x[4] - x[0] - x[3] - x[11] + x[13];
    w[7] = x[1] - x[4] - x[5] - x[12] - x[14];
    w[8] = x[2] - x[5] - x[6] + x[13] - x[15];
    w[9] = x[0] - x[3] + x[6] - x[7] + x[14];
    w[10] = x[8] - x[1] - x[4] - x[7] + x[15];
    w[11] = x[8] - x[0] - x[2] - x[5] + x[9];
    w[12] = x[1] + x[3] - x[6] - x[9] + x[10];
    w[13] = x[2] + x[4] + x[7] + x[10] + x[11];
    w[14] = x[3] - x[5] + x[8] - x[11] - x[12];
    w[15] = x[12] - x[4] - x[6] - x[9] + x[13];
}

INLINE u64 turned(const u64 *m, int j) { return rotl64(m[j % 16], j % 16 + 1); }

INLINE void expand(u64 *q, const u64 *h, const u64 *m) {
    const int turns[7] = {5, 11, 27, 32, 37, 43, 53};
    // The seven terms that are not rotated overlap with those of two words before.
    u64 plain[2] = {0, 0};
    UNROLL for (int i = 0; i < 14; i++) plain[i % 2] += q[i];

    UNROLL for (int j = 0; j < 16; j++) {
        u64 sum = (turned(m, j) + turned(m, j + 3) - turned(m, j + 10) + (u64)(j + 16) * 0x0555555555555555) ^
                  h[(j + 7) % 16];
        if (j < 2) {
            UNROLL for (int i = 0; i < 16; i++) sum += spread((i + 1) % 4, q[j + i]);
        } else {
            plain[j % 2] += q[j + 12] - q[j - 2];
            sum += plain[j % 2] + spread(4, q[j + 14]) + spread(5, q[j + 15]);
            UNROLL for (int i = 0; i < 7; i++) sum += rotl64(q[j + 2 * i + 1], turns[i]);
        }
        q[j + 16] = sum;
    }
}

INLINE void fold(u64 *m, const u64 *q) {
    const int high_shifts[8] = {5, -7, -5, -1, -3, 6, -4, -11};
    const int word_shifts[8] = {-5, 8, 5, 5, 0, -6, 6, 2};
    const int low_shifts[8] = {8, -6, 6, 4, -3, -4, -7, -2};
    u64 low = 0;
    UNROLL for (int i = 16; i < 24; i++) low ^= q[i];
    u64 high = low;
    UNROLL for (int i = 24; i < 32; i++) high ^= q[i];
    UNROLL for (int i = 0; i < 8; i++)
        m[i] = (shift(high, high_shifts[i]) ^ shift(q[16 + i], word_shifts[i]) ^ m[i]) + (low ^ q[24 + i] ^ q[i]);
    UNROLL for (int i = 0; i < 8; i++)
        m[8 + i] = rotl64(m[(i + 4) % 8], 9 + i) + (high ^ q[24 + i] ^ m[8 + i]) +
                   (shift(low, low_shifts[i]) ^ q[16 + (i + 7) % 8] ^ q[8 + i]);
}

// Replaces the block by its compression under the chaining value whose words count up from first.
INLINE void compress(u64 *m, u64 first, u64 stride) {
    u64 h[16], x[16], q[32];
    UNROLL for (int i = 0; i < 16; i++) {
        h[i] = first + i * stride;
        x[i] = h[i] ^ m[i];
    }
    diffuse(q, x);
    UNROLL for (int j = 0; j < 16; j++) q[j] = spread(j % 5, q[j]) + h[(j + 1) % 16];
    expand(q, h, m);
    fold(m, q);
}

INLINE void bmw(u32 *value) {
    u64 m[16] = {0};
    read_little_endian(m, value);
    m[8] = 0x80;
    m[15] = 512;
    compress(m, 0x8081828384858687, 0x0808080808080808);
    compress(m, 0xaaaaaaaaaaaaaaa0, 1);
    write_little_endian(value, m + 8);
}

STAGE(bmw512, 2) { UPDATE(value, bmw(value)); }
