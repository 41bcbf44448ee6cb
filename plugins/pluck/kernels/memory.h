// One hash's 128 KiB, which a team of four threads shares.
//
// Pluck reads and writes four bytes at random, unaligned offsets. Each member takes the byte whose
// offset is its own number modulo 4. One instruction then moves all four, and copies that overlap
// keep their order, because one thread makes every write to a given byte.
//
// Low offsets are drawn most often, so the near part of the memory is kept in shared memory.
#include "pipes.h"

#define TEAM 4
#define MEMORY_SIZE 131072

// A hash's shared memory: a ring with a second copy of the latest 128 bytes, the words that the
// team has gathered, 16 bytes that stagger the banks, and the near part of the memory.
#define RECENT_SIZE 128
#define GATHERED_OFFSET RECENT_SIZE
#define NEAR_OFFSET (GATHERED_OFFSET + 32 + 16)

typedef struct {
    LOCAL u8 *on_chip;
    GLOBAL u8 *far;
    u32 near_end; // a multiple of 32
    u32 member;
} Memory;

// What is left of the first-level cache is too small to be worth filling.
INLINE u32 load_far(GLOBAL const u8 *byte) {
#ifdef __CUDACC__
    return __ldcg(byte);
#else
    return *byte;
#endif
}

INLINE void store_byte(const Memory *m, u32 offset, u32 byte) {
    if (offset < m->near_end) m->on_chip[NEAR_OFFSET + offset] = byte;
    if (offset >= m->near_end) m->far[offset] = byte;
}

// Says which of the four bytes at an offset is this member's.
INLINE u32 own_byte(const Memory *m, u32 offset) { return (m->member - offset) % TEAM; }

INLINE void load_words(LOCAL const u8 *from, u32 *words) {
    const uint4 low = ((LOCAL const uint4 *)from)[0], high = ((LOCAL const uint4 *)from)[1];
    words[0] = low.x, words[1] = low.y, words[2] = low.z, words[3] = low.w;
    words[4] = high.x, words[5] = high.y, words[6] = high.z, words[7] = high.w;
}

// Reads the 32 words that end at `end`.
INLINE void load_recent(const Memory *m, u32 end, u32 *words) {
    UNROLL for (int part = 0; part < 4; part++) load_words(m->on_chip + (end + 32 * part) % RECENT_SIZE, words + 8 * part);
}

// Reads the four bytes at each of eight offsets, as big-endian words.
INLINE void gather(const Memory *m, const u32 *offsets, u32 *words) {
    u32 own[8], far[8], near[8];
    UNROLL for (int k = 0; k < 8; k++) {
        own[k] = offsets[k] + own_byte(m, offsets[k]);
        far[k] = opaque(own[k] < m->near_end ? 0 : load_far(m->far + own[k]));
    }
    // Without this, the compiler may wait for one slow load before it starts the last.
    team_barrier();
    // Two loads into one register would wait for each other too.
    UNROLL for (int k = 0; k < 8; k++) near[k] = opaque(own[k] < m->near_end ? m->on_chip[NEAR_OFFSET + own[k]] : 0);
    UNROLL for (int k = 0; k < 8; k++) m->on_chip[GATHERED_OFFSET + 4 * k + 3 - own_byte(m, offsets[k])] = near[k] | far[k];
    team_barrier();
    load_words(m->on_chip + GATHERED_OFFSET, words);
}

// Writes a little-endian word at any offset before `end`, where the latest 32 bytes begin.
INLINE void scatter(const Memory *m, u32 offset, u32 word, u32 end) {
    const u32 byte = permute_bytes(word, 0, own_byte(m, offset));
    offset += own_byte(m, offset);
    store_byte(m, offset, byte);
    if (offset + (RECENT_SIZE - 32) >= end) m->on_chip[offset % RECENT_SIZE] = byte;
}

// Writes eight little-endian words at a multiple of 32.
INLINE void append(const Memory *m, u32 offset, const u32 *words) {
    uint2 pair = make_uint2(words[0], words[1]);
    UNROLL for (u32 member = 1; member < TEAM; member++) {
        if (m->member == member) pair = make_uint2(words[2 * member], words[2 * member + 1]);
    }
    offset += 8 * m->member;
    *(LOCAL uint2 *)(m->on_chip + offset % RECENT_SIZE) = pair;
    if (offset < m->near_end) *(LOCAL uint2 *)(m->on_chip + NEAR_OFFSET + offset) = pair;
    else *(GLOBAL uint2 *)(m->far + offset) = pair;
}

// Completes the copy in device memory, for a later launch.
INLINE void save(const Memory *m) {
    for (u32 offset = 16 * m->member; offset < m->near_end; offset += 16 * TEAM) {
        *(GLOBAL uint4 *)(m->far + offset) = *(LOCAL const uint4 *)(m->on_chip + NEAR_OFFSET + offset);
    }
}

// Takes up a hash that was saved when it had reached `end`, whatever its near part was then.
INLINE void restore(const Memory *m, u32 end) {
    for (u32 offset = 16 * m->member; offset < m->near_end; offset += 16 * TEAM) {
        *(LOCAL uint4 *)(m->on_chip + NEAR_OFFSET + offset) = *(GLOBAL const uint4 *)(m->far + offset);
    }
    for (u32 offset = end - RECENT_SIZE + 16 * m->member; offset < end; offset += 16 * TEAM) {
        *(LOCAL uint4 *)(m->on_chip + offset % RECENT_SIZE) = *(GLOBAL const uint4 *)(m->far + offset);
    }
}
