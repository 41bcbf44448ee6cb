// The frame of a search kernel:
//
//     KERNEL search(const Job job, GLOBAL Results *results) {
//         FOR_EACH_NONCE(index, job) {
//             u32 digest[8];
//             my_hash(job.words, job.start + index, digest);
//             report_little_endian(&job, results, index, digest);
//         }
//     }
//
// A digest is passed as its bytes in order, read as little-endian words. job.go mirrors the structs.
#include "portable.h"

typedef struct {
    u64 start;
    u32 count;      // at most 2^31
    u32 capacity;   // of Results.winners
    u32 target[8];  // most significant word first
    u32 words[128]; // from Kernel.Words; index them with constants, or they are copied to the stack
} Job;

typedef struct {
    u32 index;
    u32 digest[8];
    u32 extra[8];
} Winner;

typedef struct {
    u32 count; // goes on past the capacity, which tells the SDK to split the batch
    Winner winners[4096];
} Results;

#define FOR_EACH_NONCE(index, job) for (u32 index = global_id(); index < (job).count; index += global_size())

// For kernels with barriers: the whole group takes every turn, so an index may lie past the count.
// The report functions ignore such an index.
#define FOR_EACH_NONCE_TOGETHER(index, job) \
    for (u32 index = global_id(); index - local_id() < (job).count; index += global_size())

// Records a winner if value, most significant word first, meets the target. extra may be null.
INLINE void report_value(const Job *job, GLOBAL Results *results, u32 index, const u32 *value, const u32 *digest,
                         const u32 *extra) {
    if (value[0] > job->target[0] || index >= job->count) return;
    bool wins = true;
    UNROLL for (int i = 7; i >= 0; i--) wins = value[i] == job->target[i] ? wins : value[i] < job->target[i];
    if (!wins) return;

    const u32 slot = atomic_increment(&results->count);
    if (slot >= job->capacity) return;
    GLOBAL Winner *winner = &results->winners[slot];
    winner->index = index;
    UNROLL for (int i = 0; i < 8; i++) {
        winner->digest[i] = digest[i];
        if (extra) winner->extra[i] = extra[i];
    }
}

INLINE void report_little_endian(const Job *job, GLOBAL Results *results, u32 index, const u32 *digest) {
    u32 value[8];
    UNROLL for (int i = 0; i < 8; i++) value[i] = digest[7 - i];
    report_value(job, results, index, value, digest, 0);
}

INLINE void report_big_endian(const Job *job, GLOBAL Results *results, u32 index, const u32 *digest, const u32 *extra) {
    u32 value[8];
    UNROLL for (int i = 0; i < 8; i++) value[i] = swap_bytes(digest[i]);
    report_value(job, results, index, value, digest, extra);
}
