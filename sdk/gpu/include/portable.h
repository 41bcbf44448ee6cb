// What CUDA and OpenCL spell differently. A kernel that keeps to C and to these names compiles as
// both. INLINE_PTX is defined where asm statements may hold PTX: in CUDA and in NVIDIA's OpenCL.

#ifdef __CUDACC__

#define INLINE_PTX

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;

#define KERNEL extern "C" __global__ void
// Caps a kernel's registers so that this many groups of up to this size fit on a multiprocessor.
#define BOUNDS(group_size, groups_per_unit) __launch_bounds__(group_size, groups_per_unit)
#define INLINE static __device__ __forceinline__
#define NOINLINE static __device__ __noinline__

// GLOBAL and LOCAL qualify pointers to device and shared memory. SHARED declares an array in a
// kernel, and CONSTANT a table outside one.
#define GLOBAL
#define LOCAL
#define SHARED __shared__
#define CONSTANT static __constant__ const

// A kernel with a Plan.SharedBytes ends its parameters with the first, with no comma before it,
// and begins its body with the second.
#define DYNAMIC_SHARED_PARAMETER(type, name)
#define DYNAMIC_SHARED(type, name) extern __shared__ __align__(16) type name[]

INLINE u32 local_id(void) { return threadIdx.x; }
INLINE u32 group_id(void) { return blockIdx.x; }
INLINE u32 group_size(void) { return blockDim.x; }
INLINE u32 group_count(void) { return gridDim.x; }

// Both order shared memory, and every thread of the group must reach them. team_barrier promises
// that only among neighbours in an aligned run of up to 32 threads, which makes it free on CUDA.
INLINE void group_barrier(void) { __syncthreads(); }
INLINE void team_barrier(void) { __syncwarp(); }
// As team_barrier, and orders device memory too.
INLINE void team_memory_barrier(void) { __syncwarp(); }

INLINE u32 atomic_increment(u32 *counter) { return atomicAdd(counter, 1); }
INLINE u32 multiply_high(u32 a, u32 b) { return __umulhi(a, b); }
INLINE u32 leading_zeros(u32 x) { return __clz(x); }
INLINE u32 rotl32(u32 x, u32 n) { return __funnelshift_l(x, x, n); }

#else

typedef uchar u8;
typedef ushort u16;
typedef uint u32;
typedef ulong u64;

#define KERNEL __kernel void
#define BOUNDS(group_size, groups_per_unit)
#define INLINE static inline __attribute__((always_inline))
#define NOINLINE static __attribute__((noinline))

#define GLOBAL __global
#define LOCAL __local
#define SHARED __local
#define CONSTANT __constant

#define DYNAMIC_SHARED_PARAMETER(type, name) , __local type *name
#define DYNAMIC_SHARED(type, name)

#define make_uint2(x, y) ((uint2)(x, y))
#define make_uint4(x, y, z, w) ((uint4)(x, y, z, w))

INLINE u32 local_id(void) { return get_local_id(0); }
INLINE u32 group_id(void) { return get_group_id(0); }
INLINE u32 group_size(void) { return get_local_size(0); }
INLINE u32 group_count(void) { return get_num_groups(0); }

INLINE void group_barrier(void) { barrier(CLK_LOCAL_MEM_FENCE); }
INLINE void team_barrier(void) { barrier(CLK_LOCAL_MEM_FENCE); }
INLINE void team_memory_barrier(void) { barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); }

INLINE u32 atomic_increment(GLOBAL u32 *counter) { return atomic_inc(counter); }
INLINE u32 multiply_high(u32 a, u32 b) { return mul_hi(a, b); }
INLINE u32 leading_zeros(u32 x) { return clz(x); }
INLINE u32 rotl32(u32 x, u32 n) { return rotate(x, n); }

#endif

#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("unroll 1")

INLINE u32 global_id(void) { return group_id() * group_size() + local_id(); }
INLINE u32 global_size(void) { return group_count() * group_size(); }

INLINE u32 rotr32(u32 x, u32 n) { return rotl32(x, 32 - n); }

// The low word of high:low shifted right by n, from 0 to 31.
INLINE u32 funnel_right(u32 low, u32 high, u32 n) {
#ifdef INLINE_PTX
    u32 result;
    asm("shf.r.wrap.b32 %0, %1, %2, %3;" : "=r"(result) : "r"(low), "r"(high), "r"(n));
    return result;
#else
    return (u32)((((u64)high << 32) | low) >> n);
#endif
}

// Byte k of the result is the byte of high:low that hexadecimal digit k of the selector, from 0
// to 7, names.
INLINE u32 permute_bytes(u32 low, u32 high, u32 selector) {
#ifdef INLINE_PTX
    u32 result;
    asm("prmt.b32 %0, %1, %2, %3;" : "=r"(result) : "r"(low), "r"(high), "r"(selector));
    return result;
#else
    const u64 bytes = ((u64)high << 32) | low;
    u32 result = 0;
    UNROLL for (u32 k = 0; k < 4; k++) result |= (u32)(u8)(bytes >> 8 * (selector >> 4 * k & 7)) << 8 * k;
    return result;
#endif
}

INLINE u32 swap_bytes(u32 x) { return permute_bytes(x, 0, 0x0123); }

// Defines a bitwise function of a, b and c that NVIDIA cards compute in one instruction, however
// the compiler would have regrouped it.
#ifdef INLINE_PTX
#define BITWISE3(name, expression)                                                                         \
    INLINE u32 name(u32 x, u32 y, u32 z) {                                                                 \
        enum { a = 0xf0, b = 0xcc, c = 0xaa, table = (expression) & 0xff };                                \
        u32 result;                                                                                        \
        asm("lop3.b32 %0, %1, %2, %3, %4;" : "=r"(result) : "r"(x), "r"(y), "r"(z), "n"((int)table));      \
        return result;                                                                                     \
    }
#else
#define BITWISE3(name, expression) \
    INLINE u32 name(u32 a, u32 b, u32 c) { return expression; }
#endif
