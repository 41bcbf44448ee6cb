// Additions on the multiplier.
//
// Since Volta, an NVIDIA card has one pipe for logic, shifts and additions and a second for
// multiplications, which a hash leaves idle. The compiler moves lone additions there by itself,
// but keeps sums of three on the busy pipe. Rotations do not gain: a widening multiplication
// holds up both pipes.
#include "portable.h"

// The number 1, where the compiler cannot see it: a launch has one group along axes 1 and 2.
INLINE u32 hidden_one(int axis) {
#ifdef __CUDACC__
    return axis == 1 ? gridDim.y : gridDim.z;
#else
    return get_num_groups(axis);
#endif
}

// `one` is a hidden_one, or the constant 1 to leave the choice of pipe to the compiler.
INLINE u32 add_on_multiplier(u32 a, u32 b, u32 one) {
#ifdef INLINE_PTX
    u32 sum;
    asm("mad.lo.u32 %0, %1, %2, %3;" : "=r"(sum) : "r"(a), "r"(one), "r"(b));
    return sum;
#else
    return a + b;
#endif
}

// Returns x as a value that the compiler cannot regroup with its neighbours.
INLINE u32 opaque(u32 x) {
#ifdef INLINE_PTX
    asm("" : "+r"(x));
#endif
    return x;
}
