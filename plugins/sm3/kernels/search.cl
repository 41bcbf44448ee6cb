// SM3 of an 80-byte header. job.words is the state after the first block, and then the three
// big-endian words that precede the nonce in the second.
//
// SM3's message expansion is linear, so flipping one bit of the nonce flips a fixed pattern of
// bits in the expanded words. A thread expands one nonce and walks through its neighbours in Gray
// code order, at one XOR a word in place of seven operations.
#include "search.h"
#include "sm3.h"

// A thread takes an aligned run of 2^RUN_BITS nonces.
#define RUN_BITS 8
#define RUN_LENGTH (1 << RUN_BITS)

#define NONCE_WORD 3
// The digest's last word, which the target tests first, is settled three rounds before the end.
#define ROUNDS_TO_LAST_WORD (SM3_ROUNDS - 3)
#define WORDS_TO_LAST_WORD 64
#define PATTERN_QUADS (WORDS_TO_LAST_WORD / 4)

INLINE void second_block(const Job *job, u32 nonce, u32 *block) {
    UNROLL for (int j = 0; j < 16; j++) block[j] = j < NONCE_WORD ? job->words[8 + j] : 0;
    block[NONCE_WORD] = swap_bytes(nonce);
    block[NONCE_WORD + 1] = 0x80000000;
    block[15] = 8 * 80;
}

// Says whether the nonce reaches word j at all.
INLINE bool follows_nonce(int j) {
    return j == NONCE_WORD || (j >= 16 && j != 17 && j != 18 && j != 20 && j != 21 && j != 24 && j != 27);
}

// The block's own words are mostly padding.
INLINE Offload offload_of(int j) { return j < 16 ? OFFLOAD_STATE : OFFLOAD_STATE_AND_MESSAGE; }

INLINE void fill_patterns(LOCAL u32 *patterns) {
    for (u32 bit = local_id(); bit < RUN_BITS; bit += group_size()) {
        u32 w[SM3_WORDS];
        UNROLL for (int j = 0; j < 16; j++) w[j] = j == NONCE_WORD ? swap_bytes(1 << bit) : 0;
        sm3_expand(w);
        UNROLL for (int j = 0; j < WORDS_TO_LAST_WORD; j++) patterns[bit * WORDS_TO_LAST_WORD + j] = w[j];
    }
    group_barrier();
}

INLINE void flip(u32 *w, LOCAL const uint4 *pattern) {
    UNROLL for (int j = 0; j < WORDS_TO_LAST_WORD; j += 4) {
        const uint4 quad = pattern[j / 4];
        const u32 bits[4] = {quad.x, quad.y, quad.z, quad.w};
        UNROLL for (int k = 0; k < 4; k++) w[j + k] ^= follows_nonce(j + k) ? bits[k] : 0;
    }
}

INLINE void finish_candidate(const Job *job, GLOBAL Results *results, u32 nonce) {
    u32 state[8], block[16];
    UNROLL for (int i = 0; i < 8; i++) state[i] = job->words[i];
    second_block(job, nonce, block);
    sm3_compress(state, block, OFFLOAD_NONE);
    UNROLL for (int i = 0; i < 8; i++) state[i] = swap_bytes(state[i]);
    report_little_endian(job, results, nonce - (u32)job->start, state);
}

INLINE void search_runs(const Job *job, GLOBAL Results *results, LOCAL uint4 *patterns, bool offload) {
    fill_patterns((LOCAL u32 *)patterns);
    // The first and last runs reach outside the batch, where no winner is reported.
    const u32 lead = (u32)job->start % RUN_LENGTH;
    const u32 runs = (lead + job->count + RUN_LENGTH - 1) / RUN_LENGTH;

    u32 w[SM3_WORDS], midstate[8];
    second_block(job, 0, w);
    UNROLL for (int i = 0; i < 8; i++) midstate[i] = job->words[i];
    UNROLL for (int j = 0; j < NONCE_WORD; j++) sm3_round(midstate, j, w, OFFLOAD_NONE);

    for (u32 run = global_id(); run < runs; run += global_size()) {
        second_block(job, (u32)job->start - lead + run * RUN_LENGTH, w);
        sm3_expand(w);
        NO_UNROLL for (u32 step = 1; step <= RUN_LENGTH; step++) {
            u32 v[8];
            UNROLL for (int i = 0; i < 8; i++) v[i] = midstate[i];
            UNROLL for (int j = NONCE_WORD; j < ROUNDS_TO_LAST_WORD; j++) sm3_round(v, j, w, offload ? offload_of(j) : OFFLOAD_NONE);
            if (swap_bytes(rotl32(v[4], 19) ^ job->words[7]) <= job->target[0]) {
                finish_candidate(job, results, swap_bytes(w[NONCE_WORD]));
            }
            const u32 lowest_bit = 31 - leading_zeros(step & -step);
            flip(w, patterns + lowest_bit % RUN_BITS * PATTERN_QUADS);
        }
    }
}

KERNEL search(const Job job, GLOBAL Results *results) {
    SHARED uint4 patterns[RUN_BITS * PATTERN_QUADS];
    search_runs(&job, results, patterns, true);
}

KERNEL search_one_pipe(const Job job, GLOBAL Results *results) {
    SHARED uint4 patterns[RUN_BITS * PATTERN_QUADS];
    search_runs(&job, results, patterns, false);
}
