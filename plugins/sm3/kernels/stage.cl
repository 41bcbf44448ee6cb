// SM3 of a 64-byte value, whose upper half then becomes zero.
#include "sm3.h"
#include "stage.h"

INLINE void hash(u32 *value) {
    u32 state[8], padding[16] = {0x80000000};
    padding[15] = 512;
    UNROLL for (int i = 0; i < 8; i++) state[i] = sm3_initial[i];
    swap_each_word(value);
    sm3_compress(state, value, OFFLOAD_STATE_AND_MESSAGE);
    sm3_compress(state, padding, OFFLOAD_STATE);
    UNROLL for (int i = 0; i < 8; i++) value[i] = swap_bytes(state[i]);
    clear_upper_half(value);
}

STAGE(sm3, 4) { UPDATE(value, hash(value)); }
