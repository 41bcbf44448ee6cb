// The frame of a stage's kernel:
//
//     STAGE(my_stage, 2) { UPDATE(value, my_hash(value, table)); }
//
// A value is its 64 bytes as sixteen little-endian words, and table is that of the stage in Go.
#include "pipes.h"
#include "search.h"

// Where OpenCL runs on a processor, unrolling a whole chain would keep the compiler busy for a minute.
#if !defined(__CUDACC__) && (defined(__x86_64__) || defined(__aarch64__))
#undef UNROLL
#define UNROLL NO_UNROLL
#endif

// The compiler keeps to the registers with which so many groups of 256 fit on a multiprocessor.
#define STAGE(name, groups_per_unit)                                                                       \
    KERNEL BOUNDS(256, groups_per_unit)                                                                    \
        name(const Job job, GLOBAL Results *results, GLOBAL uint4 *values, const GLOBAL u32 *table)

// A launch has a thread for each value. These two end a kernel.
#define UPDATE(value, hash)                 \
    if (global_id() >= job.count) return;   \
    u32 value[16];                          \
    load_value(value, values, global_id()); \
    hash;                                   \
    store_value(values, global_id(), value)

// For the head of a chain. The header's other nineteen words are in job.words.
#define START(value, nonce, hash)              \
    if (global_id() >= job.count) return;      \
    const u32 nonce = job.start + global_id(); \
    u32 value[16];                             \
    hash;                                      \
    store_value(values, global_id(), value)

// A tile holds the first 16 bytes of each of its values, then the second 16, and so on. Neighbouring
// threads thus reach for neighbouring memory.
#define TILE_VALUES 32

INLINE GLOBAL uint4 *quarter_of(GLOBAL uint4 *values, u32 index, int quarter) {
    return values + (index / TILE_VALUES * 4 * TILE_VALUES + index % TILE_VALUES) + quarter * TILE_VALUES;
}

INLINE void unpack(u32 *words, uint4 four) {
    words[0] = four.x;
    words[1] = four.y;
    words[2] = four.z;
    words[3] = four.w;
}

INLINE void load_value(u32 *value, GLOBAL uint4 *values, u32 index) {
    UNROLL for (int i = 0; i < 4; i++) unpack(value + 4 * i, *quarter_of(values, index, i));
}

INLINE void store_value(GLOBAL uint4 *values, u32 index, const u32 *value) {
    UNROLL for (int i = 0; i < 4; i++)
        *quarter_of(values, index, i) = make_uint4(value[4 * i], value[4 * i + 1], value[4 * i + 2], value[4 * i + 3]);
}

// Copies words from a table. Both their count and their offset must be multiples of four.
INLINE void load_words(u32 *words, const GLOBAL u32 *table, int count) {
    UNROLL for (int i = 0; i < count / 4; i++) unpack(words + 4 * i, ((const GLOBAL uint4 *)table)[i]);
}

INLINE void swap_each_word(u32 *value) {
    UNROLL for (int i = 0; i < 16; i++) value[i] = swap_bytes(value[i]);
}

// For a 256-bit hash. Zeros that did not depend on the digest would be stored at once, and hold up
// the memory pipe while the same bytes are still being read.
INLINE void clear_upper_half(u32 *value) {
    UNROLL for (int i = 8; i < 16; i++) value[i] = value[0] * (hidden_one() - 1);
}
