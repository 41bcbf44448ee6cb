// SM3 of a 64-byte value, whose upper half then becomes zero.
#include "sm3.h"
#include "stage.h"

INLINE void hash(u32 *value) {
    u32 state[16] = {0}, padding[16] = {0x80000000};
    padding[15] = 512;
    UNROLL for (int i = 0; i < 8; i++) state[i] = sm3_initial[i];
    swap_each_word(value);
    sm3_compress(state, value, true);
    sm3_compress(state, padding, true);
    UNROLL for (int i = 0; i < 16; i++) value[i] = i < 8 ? swap_bytes(state[i]) : 0;
}

STAGE(sm3, 4) { UPDATE_EACH(value, hash(value)); }
