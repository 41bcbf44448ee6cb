// 64-bit words, on cards whose registers have 32 bits.
#include "stage.h"

INLINE u32 low_half(u64 x) { return (u32)x; }
INLINE u32 high_half(u64 x) { return (u32)(x >> 32); }

INLINE u64 join_halves(u32 low, u32 high) {
#ifdef INLINE_PTX
    u64 x;
    asm("mov.b64 %0, {%1, %2};" : "=l"(x) : "r"(low), "r"(high));
    return x;
#else
    return upsample(high, low);
#endif
}

// Rotates by 0 to 63 bits.
INLINE u64 rotr64(u64 x, int n) {
    const u32 low = n & 32 ? high_half(x) : low_half(x), high = n & 32 ? low_half(x) : high_half(x);
    if (n % 32 == 0) return join_halves(low, high);
    return join_halves(funnel_right(low, high, n % 32), funnel_right(high, low, n % 32));
}

INLINE u64 rotl64(u64 x, int n) { return rotr64(x, -n & 63); }

INLINE u64 table_word(const GLOBAL u32 *table, int i) { return ((const GLOBAL u64 *)table)[i]; }

INLINE void read_little_endian(u64 *wide, const u32 *value) {
    UNROLL for (int i = 0; i < 8; i++) wide[i] = join_halves(value[2 * i], value[2 * i + 1]);
}

INLINE void write_little_endian(u32 *value, const u64 *wide) {
    UNROLL for (int i = 0; i < 16; i++) value[i] = i % 2 ? high_half(wide[i / 2]) : low_half(wide[i / 2]);
}

INLINE void read_big_endian(u64 *wide, const u32 *words, int count) {
    UNROLL for (int i = 0; i < count; i++) wide[i] = join_halves(swap_bytes(words[2 * i + 1]), swap_bytes(words[2 * i]));
}

INLINE void write_big_endian(u32 *value, const u64 *wide) {
    UNROLL for (int i = 0; i < 16; i++) value[i] = swap_bytes(i % 2 ? low_half(wide[i / 2]) : high_half(wide[i / 2]));
}
