// HAVAL of a 64-byte value, whose upper half then becomes zero.
#include "haval.h"
#include "stage.h"

INLINE void hash(u32 *value) {
    u32 block[32];
    UNROLL for (int i = 0; i < 16; i++) block[i] = value[i];
    haval_pad(block, 16);
    haval_hash(block, value);
    clear_upper_half(value);
}

STAGE(haval256, 8) { UPDATE(value, hash(value)); }
