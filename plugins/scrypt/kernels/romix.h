// scrypt's ROMix, with a whole table and with a lookup gap.
#include "pipes.h"
#include "salsa.h"
#include "table.h"

INLINE void block_mix(u32 *x) {
    UNROLL for (int i = 0; i < 16; i++) x[i] ^= x[16 + i];
    salsa20_8(x, true);
    UNROLL for (int i = 0; i < 16; i++) x[16 + i] ^= x[i];
    salsa20_8(x + 16, true);
}

INLINE void xor_row(u32 *x, const u32 *row) {
    UNROLL for (int i = 0; i < 32; i++) x[i] ^= row[i];
}

INLINE void ro_mix(const Table *table, u32 *x, u32 cost) {
    NO_UNROLL for (u32 step = 0; step < cost; step++) {
        store_row(table, step, x);
        block_mix(x);
    }
    NO_UNROLL for (u32 step = 0; step < cost; step++) {
        u32 row[32];
        Fetch fetch;
        begin_fetch(table, x[16] & (cost - 1), false, &fetch);
        end_fetch(table, &fetch);
        read_slot(table, row);
        xor_row(x, row);
        block_mix(x);
    }
}

// With a gap, the table keeps any number of the rows, evenly spread. Row i goes by place
// i * kept / cost. The first row of each place is stored, and the others are computed from it:
// the remainder of that division grows by `kept` with each.
INLINE void fill_with_gap(const Table *table, u32 *x, u32 cost, u32 kept) {
    u32 remainder = 0;
    NO_UNROLL for (u32 place = 0; place < kept; place++, remainder -= cost) {
        store_row(table, place, x);
        NO_UNROLL for (; remainder < cost; remainder += kept) block_mix(x);
    }
}

// Returns the largest of the group's values. The slots must be free.
INLINE u32 group_maximum(LOCAL uint4 *slots, u32 value) {
    group_barrier();
    ((LOCAL u32 *)slots)[local_id()] = value;
    group_barrier();
    for (u32 t = 0; t < group_size(); t++) value = max(value, ((LOCAL u32 *)slots)[t]);
    group_barrier();
    return value;
}

// Threads need different numbers of mixes to reach their rows, so each goes through its steps at
// its own pace: a turn is one mix, of whichever kind is due. With `sit_out`, a thread misses the
// turn in which it fetches, and no one waits for memory. That pays where threads are few.
INLINE void mix_with_gap(const Table *table, LOCAL uint4 *slots, u32 *x, u32 cost, u32 kept, bool sit_out) {
    const u32 cost_log2 = 31 - leading_zeros(cost);
    u32 row[32], remainder = 0, steps_left = cost;
    bool step_done = true;
    Fetch fetch = {0};
    UNROLL for (int i = 0; i < 32; i++) row[i] = x[i];

    for (u32 turns = cost; turns > 0; turns = group_maximum(slots, steps_left)) {
        NO_UNROLL for (u32 turn = 0; turn < turns; turn++) {
            const bool fetching = step_done && steps_left > 0;
            const u64 position = (u64)(x[16] & (cost - 1)) * kept;
            if (fetching) remainder = position & (cost - 1);
            begin_fetch(table, fetching ? position >> cost_log2 : NO_ROW, true, &fetch);
            if (!sit_out) {
                end_fetch(table, &fetch);
                if (fetching) read_slot(table, row);
            }

            const bool working = sit_out ? !step_done : steps_left > 0;
            const bool row_ready = working && remainder < kept;
            if (row_ready) xor_row(row, x);
            block_mix(row);
            if (row_ready) {
                // A plain copy would become 32 selections on the busy pipe.
                UNROLL for (int i = 0; i < 32; i++) x[i] = add_on_multiplier(row[i], 0, hidden_one());
                steps_left--;
            }
            if (working) remainder -= kept;
            step_done = row_ready || steps_left == 0;

            if (sit_out) {
                end_fetch(table, &fetch);
                if (fetching) read_slot(table, row);
            }
        }
    }
}
