#include "stage.h"

INLINE void take_tail(u32 *value, const Job *job, u32 nonce) {
    UNROLL for (int i = 0; i < 15; i++) value[i] = job->words[4 + i];
    value[15] = nonce;
}

STAGE(fill_values, 4) { START(value, nonce, take_tail(value, &job, nonce)); }
