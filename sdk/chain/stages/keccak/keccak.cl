#include "keccak.h"
#include "wide.h"

INLINE void keccak(u32 *value) {
    u64 lanes[25] = {0};
    read_little_endian(lanes, value);
    lanes[8] = 0x8000000000000001;
    keccak_f1600(lanes);
    write_little_endian(value, lanes);
}

STAGE(keccak512, 2) { UPDATE(value, keccak(value)); }
