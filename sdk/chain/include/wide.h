// Values and tables as 64-bit words.
#include "halves.h"
#include "stage.h"

INLINE u64 table_word(const GLOBAL u32 *table, int i) { return ((const GLOBAL u64 *)table)[i]; }

INLINE void read_little_endian(u64 *wide, const u32 *value) {
    UNROLL for (int i = 0; i < 8; i++) wide[i] = join_halves(value[2 * i], value[2 * i + 1]);
}

INLINE void write_little_endian(u32 *value, const u64 *wide) {
    UNROLL for (int i = 0; i < 16; i++) value[i] = i % 2 ? high_half(wide[i / 2]) : low_half(wide[i / 2]);
}

INLINE void read_big_endian(u64 *wide, const u32 *words, int count) {
    UNROLL for (int i = 0; i < count; i++) wide[i] = join_halves(swap_bytes(words[2 * i + 1]), swap_bytes(words[2 * i]));
}

INLINE void write_big_endian(u32 *value, const u64 *wide) {
    UNROLL for (int i = 0; i < 16; i++) value[i] = swap_bytes(i % 2 ? low_half(wide[i / 2]) : high_half(wide[i / 2]));
}
