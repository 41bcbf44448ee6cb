// Additions and rotations on the multiplier.
//
// Since Volta, an NVIDIA card has one pipe for logic, shifts and additions and a second for
// multiplications, which a hash leaves idle. These move work over. `one` must be 1: a kernel
// argument, so that the compiler cannot fold it away, or the constant, to leave the choice to it.
#include "portable.h"

INLINE u32 add_on_multiplier(u32 a, u32 b, u32 one) {
#ifdef INLINE_PTX
    u32 sum;
    asm("mad.lo.u32 %0, %1, %2, %3;" : "=r"(sum) : "r"(a), "r"(one), "r"(b));
    return sum;
#else
    return a + b;
#endif
}

// The two halves of x * 2^n are the two parts of x rotated left by n. This takes three turns of
// the multiplier, so it pays for only some of a kernel's rotations.
INLINE u32 rotl_on_multiplier(u32 x, u32 n, u32 one) {
#ifdef INLINE_PTX
    u32 low, high;
    asm("{ .reg .u64 product; mul.wide.u32 product, %2, %3; mov.b64 {%0, %1}, product; }"
        : "=r"(low), "=r"(high)
        : "r"(x), "r"(one << n));
    return add_on_multiplier(low, high, one);
#else
    return rotl32(x, n);
#endif
}
