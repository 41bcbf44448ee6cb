// Words as vectors of four bytes.
#include "gates.h"
#include "pipes.h"

// The polynomial of the field that AES works in, less its term x^8.
#define AES_FIELD 0x1b

// Adds the products of the bytes of a with those of b to the sum.
INLINE u32 dot_bytes(u32 a, u32 b, u32 sum) {
#ifdef INLINE_PTX
    u32 result;
    asm("dp4a.u32.u32 %0, %1, %2, %3;" : "=r"(result) : "r"(a), "r"(b), "r"(sum));
    return result;
#else
    return sum + (a & 255) * (b & 255) + (a >> 8 & 255) * (b >> 8 & 255) + (a >> 16 & 255) * (b >> 16 & 255) +
           (a >> 24) * (b >> 24);
#endif
}

// Byte j of columns[i] becomes byte i of the jth word.
INLINE void transpose_bytes(u32 *columns, u32 a, u32 b, u32 c, u32 d) {
    UNROLL for (int i = 0; i < 4; i += 2) {
        const u32 pairs = i ? 0x7362 : 0x5140;
        const u32 low = permute_bytes(a, b, pairs), high = permute_bytes(c, d, pairs);
        columns[i] = permute_bytes(low, high, 0x5410);
        columns[i + 1] = permute_bytes(low, high, 0x7632);
    }
}

// Fills each byte with its top bit.
INLINE u32 spread_top_bits(u32 x) {
#ifdef INLINE_PTX
    return permute_bytes(x, 0, 0xba98);
#else
    return (x >> 7 & 0x01010101) * 255;
#endif
}

// Returns a + 2b for each byte, in a field of 256 elements.
INLINE u32 add_doubled(u32 a, u32 b, u32 field) {
    const u32 sum = xor_and(a, add_on_multiplier(b, b, hidden_one()), 0xfefefefe);
    return sum ^ (spread_top_bits(b) & field * 0x01010101);
}
