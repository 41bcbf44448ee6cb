// SHA-256, as in FIPS 180-4. Blocks and states are big-endian words, already swapped.
#include "portable.h"

CONSTANT u32 sha256_initial[8] = {
    0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19,
};

CONSTANT u32 sha256_constants[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
};

INLINE void sha256_begin(u32 *state) {
    UNROLL for (int i = 0; i < 8; i++) state[i] = sha256_initial[i];
}

// Fills a last block from word `used` on, for a message of that many bytes in all.
INLINE void sha256_pad(u32 *block, int used, u32 message_bytes) {
    UNROLL for (int i = used; i < 15; i++) block[i] = i == used ? 0x80000000 : 0;
    block[15] = 8 * message_bytes;
}

// Runs sixteen rounds. Each addend is a round's constant plus its word of the schedule.
INLINE void sha256_rounds(u32 *v, const u32 *addends) {
    UNROLL for (int t = 0; t < 16; t++) {
        // The working variables stay in place, and their names move round.
        const u32 a = v[-t & 7], b = v[(1 - t) & 7], c = v[(2 - t) & 7];
        const u32 e = v[(4 - t) & 7], f = v[(5 - t) & 7], g = v[(6 - t) & 7], h = v[(7 - t) & 7];
        const u32 sum = h + addends[t] + (g ^ (e & (f ^ g))) + (rotr32(e, 6) ^ rotr32(e, 11) ^ rotr32(e, 25));
        v[(3 - t) & 7] += sum;
        v[(7 - t) & 7] = sum + ((a & b) | (c & (a | b))) + (rotr32(a, 2) ^ rotr32(a, 13) ^ rotr32(a, 22));
    }
}

// Replaces sixteen words of the schedule by the next sixteen.
INLINE void sha256_extend(u32 *w) {
    UNROLL for (int t = 0; t < 16; t++) {
        const u32 early = w[(t + 1) & 15], late = w[(t + 14) & 15];
        w[t] += (rotr32(early, 7) ^ rotr32(early, 18) ^ early >> 3) + w[(t + 9) & 15] +
                (rotr32(late, 17) ^ rotr32(late, 19) ^ late >> 10);
    }
}

// A loop, since the kernels that call this have better uses for the instruction cache.
INLINE void sha256_compress(u32 *state, const u32 *block) {
    u32 w[16], v[8], addends[16];
    UNROLL for (int i = 0; i < 16; i++) w[i] = block[i];
    UNROLL for (int i = 0; i < 8; i++) v[i] = state[i];
    NO_UNROLL for (int round = 0;; round += 16) {
        UNROLL for (int t = 0; t < 16; t++) addends[t] = w[t] + sha256_constants[round + t];
        sha256_rounds(v, addends);
        if (round == 48) break;
        sha256_extend(w);
    }
    UNROLL for (int i = 0; i < 8; i++) state[i] += v[i];
}
