// The Keccak-f[1600] permutation of FIPS 202. Lane (x, y) of the state is a[x + 5 * y].
#include "halves.h"

#define KECCAK_ROUNDS 24

CONSTANT u64 keccak_round_constants[KECCAK_ROUNDS] = {
    0x0000000000000001UL, 0x0000000000008082UL, 0x800000000000808aUL, 0x8000000080008000UL,
    0x000000000000808bUL, 0x0000000080000001UL, 0x8000000080008081UL, 0x8000000000008009UL,
    0x000000000000008aUL, 0x0000000000000088UL, 0x0000000080008009UL, 0x000000008000000aUL,
    0x000000008000808bUL, 0x800000000000008bUL, 0x8000000000008089UL, 0x8000000000008003UL,
    0x8000000000008002UL, 0x8000000000000080UL, 0x000000000000800aUL, 0x800000008000000aUL,
    0x8000000080008081UL, 0x8000000000008080UL, 0x0000000080000001UL, 0x8000000080008008UL,
};

BITWISE3(keccak_xor_halves, a ^ b ^ c)

INLINE u64 keccak_xor(u64 a, u64 b, u64 c) {
    return join_halves(keccak_xor_halves(low_half(a), low_half(b), low_half(c)),
                       keccak_xor_halves(high_half(a), high_half(b), high_half(c)));
}

INLINE void keccak_round(u64 a[25], u64 round_constant) {
    const int rotations[25] = {
        0, 1, 62, 28, 27, 36, 44, 6, 55, 20, 3, 10, 43, 25, 39, 41, 45, 15, 21, 8, 18, 2, 61, 56, 14,
    };
    u64 parity[5], b[25];
    UNROLL for (int x = 0; x < 5; x++)
        parity[x] = keccak_xor(keccak_xor(a[x], a[x + 5], a[x + 10]), a[x + 15], a[x + 20]);
    UNROLL for (int i = 0; i < 25; i++) {
        const int x = i % 5, y = i / 5;
        const u64 theta = keccak_xor(a[i], parity[(x + 4) % 5], rotl64(parity[(x + 1) % 5], 1));
        b[y + 5 * ((2 * x + 3 * y) % 5)] = rotl64(theta, rotations[i]);
    }
    UNROLL for (int i = 0; i < 25; i++) {
        const int x = i % 5, row = i - x;
        a[i] = b[i] ^ (~b[row + (x + 1) % 5] & b[row + (x + 2) % 5]);
    }
    a[0] ^= round_constant;
}

// The first and last rounds stand apart from the loop, so that the compiler simplifies what
// has constant inputs and drops what has unused outputs.
INLINE void keccak_f1600(u64 a[25]) {
    keccak_round(a, keccak_round_constants[0]);
    _Pragma("unroll 2") for (int round = 1; round < KECCAK_ROUNDS - 1; round++)
        keccak_round(a, keccak_round_constants[round]);
    keccak_round(a, keccak_round_constants[KECCAK_ROUNDS - 1]);
}
