// 64-bit words. GPUs have 32-bit registers, and compilers do not find the best code for halves by
// themselves.
#include "portable.h"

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
    if (n % 32 == 0) return n ? join_halves(low, high) : x;
    return join_halves(funnel_right(low, high, n % 32), funnel_right(high, low, n % 32));
}

INLINE u64 rotl64(u64 x, int n) { return rotr64(x, -n & 63); }
