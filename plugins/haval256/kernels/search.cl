// HAVAL of an 80-byte header. job.words has a row for each pass: the words before the nonce, each
// plus the constant that the pass adds to it. The first pass adds none, so its row is the header.
#include "haval.h"
#include "search.h"

#define NONCE_WORD 19
// The digest's last word, which the target tests first, is settled seven steps before the end.
#define STEPS_TO_LAST_WORD (HAVAL_STEPS - 7)

INLINE void header_block(const Job *job, u32 nonce, u32 *block) {
    UNROLL for (int i = 0; i < NONCE_WORD; i++) block[i] = job->words[i];
    block[NONCE_WORD] = nonce;
    haval_pad(block, NONCE_WORD + 1);
}

INLINE u32 search_addend(const Job *job, int step, const u32 *block) {
    const int pass = step / 32, word = haval_word_order[pass][step % 32];
    return word < NONCE_WORD ? job->words[pass * NONCE_WORD + word] : haval_addend(step, block);
}

INLINE void search_nonces(const Job job, GLOBAL Results *results, bool offload) {
    u32 midstate[8];
    UNROLL for (int i = 0; i < 8; i++) midstate[i] = haval_initial[i];
    UNROLL for (int step = 0; step < NONCE_WORD; step++) haval_step(midstate, step, job.words[step], false);

    // In a loop that the threads leave together, the addends stay in uniform registers.
    FOR_EACH_NONCE_TOGETHER(index, job) {
        u32 block[32], t[8];
        header_block(&job, (u32)job.start + index, block);
        UNROLL for (int i = 0; i < 8; i++) t[i] = midstate[i];
        UNROLL for (int step = NONCE_WORD; step < STEPS_TO_LAST_WORD; step++) {
            // The first eight steps rotate the midstate, which is done outside the loop.
            haval_step(t, step, search_addend(&job, step, block), offload && step >= NONCE_WORD + 8);
        }
        if (t[0] + haval_initial[7] <= job.target[0]) {
            haval_hash(block, t);
            report_little_endian(&job, results, index, t);
        }
    }
}

KERNEL search(const Job job, GLOBAL Results *results) { search_nonces(job, results, true); }

KERNEL search_one_pipe(const Job job, GLOBAL Results *results) { search_nonces(job, results, false); }
