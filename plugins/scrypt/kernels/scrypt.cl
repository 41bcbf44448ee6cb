// scrypt with r = p = 1, as in RFC 7914: one hash to a thread. job.words is the header.
#include "pbkdf2.h"
#include "salsa.h"
#include "search.h"
#include "table.h"

INLINE void block_mix(u32 *x) {
    UNROLL for (int i = 0; i < 16; i++) x[i] ^= x[16 + i];
    salsa20_8(x, true);
    UNROLL for (int i = 0; i < 16; i++) x[16 + i] ^= x[i];
    salsa20_8(x + 16, true);
}

// With a lookup gap, the table keeps only one row in that many, and the rest are computed again.
INLINE void ro_mix(const Table *table, u32 *x, u32 cost, u32 gap_log2) {
    const u32 gap = 1 << gap_log2;
    NO_UNROLL for (u32 step = 0; step < cost >> gap_log2; step++) {
        store_row(table, step, x);
        NO_UNROLL for (u32 i = 0; i < gap; i++) block_mix(x);
    }
    NO_UNROLL for (u32 step = 0; step < cost; step++) {
        const u32 wanted = x[16] & (cost - 1);
        u32 row[32];
        load_row(table, wanted >> gap_log2, row);
        NO_UNROLL for (u32 i = 0; i < (wanted & (gap - 1)); i++) block_mix(row);
        UNROLL for (int i = 0; i < 32; i++) x[i] ^= row[i];
        block_mix(x);
    }
}

INLINE void search_nonces(const Job *job, GLOBAL Results *results, GLOBAL uint4 *scratch, u32 cost, u32 gap_log2,
                          LOCAL uint4 *slots) {
    const Table table = open_table(scratch, cost >> gap_log2, slots);
    FOR_EACH_NONCE_TOGETHER(index, *job) {
        u32 header[20], x[32], digest[8];
        UNROLL for (int i = 0; i < 20; i++) header[i] = swap_bytes(i < 19 ? job->words[i] : (u32)job->start + index);
        Hmac hmac;
        hmac_begin(&hmac, header);
        pbkdf2_expand(&hmac, header, x);
        ro_mix(&table, x, cost, gap_log2);
        pbkdf2_digest(&hmac, x, digest);
        report_little_endian(job, results, index, digest);
    }
}

// The bounds leave room for 768 threads on a multiprocessor. They cost spills in PBKDF2 only.
KERNEL BOUNDS(256, 3) search(const Job job, GLOBAL Results *results, GLOBAL uint4 *scratch,
                             u32 cost DYNAMIC_SHARED_PARAMETER(uint4, slots)) {
    DYNAMIC_SHARED(uint4, slots);
    search_nonces(&job, results, scratch, cost, 0, slots);
}

KERNEL search_with_gap(const Job job, GLOBAL Results *results, GLOBAL uint4 *scratch, u32 cost,
                       u32 gap_log2 DYNAMIC_SHARED_PARAMETER(uint4, slots)) {
    DYNAMIC_SHARED(uint4, slots);
    search_nonces(&job, results, scratch, cost, gap_log2, slots);
}
