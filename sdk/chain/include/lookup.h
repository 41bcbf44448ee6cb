// A table of 256 entries in shared memory, which threads read at random without a bank conflict.
//
// Each entry is repeated along a row that spans all the banks, and each thread keeps to its own
// column. That takes 32 KiB, the least that OpenCL promises.
#include "bytes.h"
#include "stage.h"

#define LOOKUP_ROW_BYTES 128
#define LOOKUP_QUADS (256 * LOOKUP_ROW_BYTES / 16)

#ifdef INLINE_PTX

// The address of the thread's column in the first row.
typedef u32 Lookup;

INLINE Lookup lookup_at(const LOCAL u8 *column) {
#ifdef __CUDACC__
    u32 address = __cvta_generic_to_shared(column);
#else
    u32 address = (size_t)column;
#endif
    // The reads depend on this statement, which keeps them after the barrier.
    asm volatile("" : "+r"(address) : : "memory");
    return address;
}

// A dot product picks the byte, scales it and adds the column in one instruction, on the pipe that
// the rest of a hash leaves idle.
INLINE u32 look_up(Lookup lookup, u32 word, int byte) {
    u32 entry;
    asm("ld.shared.u32 %0, [%1];" : "=r"(entry) : "r"(dot_bytes(word, (u32)LOOKUP_ROW_BYTES << 8 * byte, lookup)));
    return entry;
}

#else

typedef const LOCAL u8 *Lookup;

INLINE Lookup lookup_at(const LOCAL u8 *column) { return column; }

INLINE u32 look_up(Lookup lookup, u32 word, int byte) {
    return *(const LOCAL u32 *)(lookup + (word >> 8 * byte & 255) * LOOKUP_ROW_BYTES);
}

#endif

// Declares a Lookup of the start of the stage's table, whose entries have one word or two.
// Of two, even threads find the first and odd threads the second.
#define SHARE_TABLE(name, entry_words)        \
    SHARED uint4 name##_rows[LOOKUP_QUADS];   \
    const Lookup name = fill_lookup(name##_rows, table, entry_words)

INLINE Lookup fill_lookup(LOCAL uint4 *rows, const GLOBAL u32 *table, u32 entry_words) {
    for (u32 i = local_id(); i < LOOKUP_QUADS; i += group_size()) {
        const GLOBAL u32 *entry = table + i / (LOOKUP_ROW_BYTES / 16) * entry_words;
        const u32 first = entry[0], last = entry[entry_words - 1];
        rows[i] = make_uint4(first, last, first, last);
    }
    group_barrier();
    return lookup_at((const LOCAL u8 *)rows + local_id() * 4 % LOOKUP_ROW_BYTES);
}
