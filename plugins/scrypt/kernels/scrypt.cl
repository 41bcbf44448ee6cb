// scrypt with r = p = 1, as in RFC 7914: one hash to a thread. job.words is the header.
#include "pbkdf2.h"
#include "romix.h"
#include "search.h"

typedef enum { WHOLE_TABLE, WAIT_FOR_ROWS, SIT_OUT_FOR_ROWS } Method;

INLINE void search_nonces(const Job *job, GLOBAL Results *results, GLOBAL uint4 *scratch, LOCAL uint4 *slots, u32 cost,
                          u32 kept, Method method) {
    const Table table = open_table(scratch, kept, slots);
    FOR_EACH_NONCE_TOGETHER(index, *job) {
        u32 header[20], x[32], digest[8];
        UNROLL for (int i = 0; i < 20; i++) header[i] = swap_bytes(i < 19 ? job->words[i] : (u32)job->start + index);
        Hmac hmac;
        hmac_begin(&hmac, header);
        pbkdf2_expand(&hmac, header, x);
        if (method == WHOLE_TABLE) {
            ro_mix(&table, x, cost);
        } else {
            fill_with_gap(&table, x, cost, kept);
            mix_with_gap(&table, slots, x, cost, kept, method == SIT_OUT_FOR_ROWS);
        }
        pbkdf2_digest(&hmac, x, digest);
        report_little_endian(job, results, index, digest);
    }
}

// With room for more than 512 threads on a multiprocessor, a card at its power limit is slower.
KERNEL BOUNDS(256, 2) search(const Job job, GLOBAL Results *results, GLOBAL uint4 *scratch,
                             u32 cost DYNAMIC_SHARED_PARAMETER(uint4, slots)) {
    DYNAMIC_SHARED(uint4, slots);
    search_nonces(&job, results, scratch, slots, cost, cost, WHOLE_TABLE);
}

// The threads share out the scratch, so a short launch has less of a gap and ends sooner.
INLINE u32 rows_to_keep(u32 most_kept, u32 scratch_rows) { return min(most_kept, scratch_rows / global_size()); }

KERNEL BOUNDS(256, 2) search_with_gap(const Job job, GLOBAL Results *results, GLOBAL uint4 *scratch, u32 cost, u32 most_kept,
                                      u32 scratch_rows DYNAMIC_SHARED_PARAMETER(uint4, slots)) {
    DYNAMIC_SHARED(uint4, slots);
    search_nonces(&job, results, scratch, slots, cost, rows_to_keep(most_kept, scratch_rows), WAIT_FOR_ROWS);
}

KERNEL search_with_wide_gap(const Job job, GLOBAL Results *results, GLOBAL uint4 *scratch, u32 cost, u32 most_kept,
                            u32 scratch_rows DYNAMIC_SHARED_PARAMETER(uint4, slots)) {
    DYNAMIC_SHARED(uint4, slots);
    search_nonces(&job, results, scratch, slots, cost, rows_to_keep(most_kept, scratch_rows), SIT_OUT_FOR_ROWS);
}
