// SHA-512, as in FIPS 180-4. The table holds the initial value and then the round constants.
#include "wide.h"

// The working variables stay in place, and their names move round.
INLINE void sha512_round(u64 *v, int t, u64 input) {
    const u64 a = v[-t & 7], b = v[(1 - t) & 7], c = v[(2 - t) & 7];
    const u64 e = v[(4 - t) & 7], f = v[(5 - t) & 7], g = v[(6 - t) & 7], h = v[(7 - t) & 7];
    const u64 sum = h + input + (g ^ (e & (f ^ g))) + (rotr64(e, 14) ^ rotr64(e, 18) ^ rotr64(e, 41));
    v[(3 - t) & 7] += sum;
    v[(7 - t) & 7] = sum + ((a & b) | (c & (a | b))) + (rotr64(a, 28) ^ rotr64(a, 34) ^ rotr64(a, 39));
}

INLINE void hash(u32 *value, const GLOBAL u32 *table) {
    u64 w[16] = {0}, v[8];
    read_big_endian(w, value, 8);
    w[8] = (u64)1 << 63;
    w[15] = 512;
    UNROLL for (int i = 0; i < 8; i++) v[i] = table_word(table, i);

    UNROLL for (int t = 0; t < 16; t++) sha512_round(v, t, w[t] + table_word(table, 8 + t));
    NO_UNROLL for (int done = 16; done < 80; done += 16) {
        UNROLL for (int t = 0; t < 16; t++) {
            const u64 early = w[(t + 1) % 16], late = w[(t + 14) % 16];
            w[t] += (rotr64(early, 1) ^ rotr64(early, 8) ^ early >> 7) + w[(t + 9) % 16] +
                    (rotr64(late, 19) ^ rotr64(late, 61) ^ late >> 6);
            sha512_round(v, t, w[t] + table_word(table, 8 + done + t));
        }
    }
    UNROLL for (int i = 0; i < 8; i++) v[i] += table_word(table, i);
    write_big_endian(value, v);
}

STAGE(sha512, 2) { UPDATE(value, hash(value, table)); }
