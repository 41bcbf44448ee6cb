// Integer work on the multiplier.
//
// Since Volta, an NVIDIA card has one pipe for logic, shifts and additions and a second for
// multiplications, which a hash leaves idle. The compiler moves lone additions there by itself,
// but keeps sums of three on the busy pipe. A widening multiplication holds up both pipes.
// The pipes share the registers, which give two operands a cycle, so a hidden_one should have no
// constant beside it: it would then take a register, and not a uniform one.
#include "portable.h"

// The number 1, where the compiler cannot see it: a launch has one group along its second axis.
INLINE u32 hidden_one(void) {
#ifdef __CUDACC__
    return gridDim.y;
#else
    return get_num_groups(1);
#endif
}

// A hidden_one that is read again where it is used. In long code without a loop, only that keeps it uniform.
INLINE u32 fresh_hidden_one(void) {
#ifdef INLINE_PTX
    u32 groups;
    asm("mov.u32 %0, %%nctaid.y;" : "=r"(groups));
    return groups;
#else
    return hidden_one();
#endif
}

INLINE u32 multiply_add(u32 a, u32 b, u32 addend) {
#ifdef INLINE_PTX
    asm("mad.lo.u32 %0, %1, %2, %0;" : "+r"(addend) : "r"(a), "r"(b));
    return addend;
#else
    return a * b + addend;
#endif
}

// `one` is a hidden_one, or the constant 1 to leave the choice of pipe to the compiler.
INLINE u32 add_on_multiplier(u32 a, u32 b, u32 one) {
#ifdef INLINE_PTX
    return multiply_add(a, one, b);
#else
    return a + b;
#endif
}

// Adds the two halves of x, each times a factor under 256. This is the multiplier's only shift to the right.
INLINE u32 dot_halves(u32 x, u32 low_factor, u32 high_factor, u32 addend) {
#ifdef INLINE_PTX
    asm("dp2a.lo.u32.u32 %0, %1, %2, %0;" : "+r"(addend) : "r"(x), "r"(high_factor << 8 | low_factor));
    return addend;
#else
    return (x & 0xffff) * low_factor + (x >> 16) * high_factor + addend;
#endif
}

// Returns x as a value that the compiler cannot regroup with its neighbours.
INLINE u32 opaque(u32 x) {
#ifdef INLINE_PTX
    asm("" : "+r"(x));
#endif
    return x;
}
