// Moves scrypt's 128-byte rows between registers and the table in device memory.
//
// Each thread has a hash of its own, but memory is fast only when neighbouring threads touch
// neighbouring bytes. So a team of eight moves its eight rows together, one row at a time and
// 16 bytes to a member, and shared memory turns rows into columns on the way. A member reads back
// only what it wrote itself, so device memory needs no fence.
#include "portable.h"

#define TEAM 8
// A thread's slot in shared memory holds a row and one more quad, which staggers the banks.
#define SLOT_QUADS (TEAM + 1)

typedef struct {
    // This member's column of the group's table, where the row for step i of thread t is number
    // i * group_size() + t.
    GLOBAL uint4 *column;
    LOCAL uint4 *own_slot;
    // This member's column of the team's slots.
    LOCAL uint4 *slot_column;
    // The row numbers that the members ask for lie in the spare quads of the first two slots.
    LOCAL uint4 *requests;
    LOCAL u32 *own_request;
    u32 first_member;
} Table;

INLINE Table open_table(GLOBAL uint4 *scratch, u32 rows_per_thread, LOCAL uint4 *slots) {
    const u32 member = local_id() % TEAM;
    Table table;
    table.first_member = local_id() - member;
    table.column = scratch + (u64)group_id() * group_size() * rows_per_thread * TEAM + member;
#ifdef __CUDACC__
    // As one opaque pointer, the column is a single instruction away from any row.
    asm("" : "+l"(table.column));
    __builtin_assume(__isGlobal(table.column));
#endif
    table.own_slot = slots + local_id() * SLOT_QUADS;
    table.slot_column = slots + table.first_member * SLOT_QUADS + member;
    table.requests = slots + table.first_member * SLOT_QUADS + TEAM;
    table.own_request = (LOCAL u32 *)(table.requests + member / 4 * SLOT_QUADS) + member % 4;
    return table;
}

INLINE void store_row(const Table *table, u32 step, const u32 *x) {
    UNROLL for (int q = 0; q < TEAM; q++) {
        table->own_slot[q] = make_uint4(x[4 * q], x[4 * q + 1], x[4 * q + 2], x[4 * q + 3]);
    }
    team_barrier();
    GLOBAL uint4 *rows = table->column + (u64)(step * group_size() + table->first_member) * TEAM;
    UNROLL for (int m = 0; m < TEAM; m++) rows[m * TEAM] = table->slot_column[m * SLOT_QUADS];
    team_barrier();
}

// A row on its way from the table. Where a member wants none, the team skips its turn.
#define NO_ROW 0xffffffff

typedef struct {
    uint4 quads[TEAM];
} Fetch;

// Starts to copy this member's column of the team's rows. `sparse` allows NO_ROW as a step.
INLINE void begin_fetch(const Table *table, u32 step, bool sparse, Fetch *fetch) {
    *table->own_request = sparse && step == NO_ROW ? NO_ROW : step * group_size() + local_id();
    team_barrier();
    const uint4 low = table->requests[0], high = table->requests[SLOT_QUADS];
    const u32 rows[TEAM] = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
    UNROLL for (int m = 0; m < TEAM; m++) {
        if (sparse && rows[m] == NO_ROW) continue;
        GLOBAL const uint4 *quad = table->column + (u64)rows[m] * TEAM;
#if __CUDA_ARCH__ >= 800
        // Bypassing the registers saves power, which is what limits a large card.
        const u32 slots = __cvta_generic_to_shared(table->slot_column);
        asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16;" ::"r"(slots + 16 * m * SLOT_QUADS), "l"(quad) : "memory");
#else
        fetch->quads[m] = *quad;
#endif
    }
}

// Waits until each member's row is in its slot.
INLINE void end_fetch(const Table *table, const Fetch *fetch) {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#else
    UNROLL for (int m = 0; m < TEAM; m++) table->slot_column[m * SLOT_QUADS] = fetch->quads[m];
#endif
    team_barrier();
}

INLINE void read_slot(const Table *table, u32 *x) {
    UNROLL for (int q = 0; q < TEAM; q++) {
        const uint4 quad = table->own_slot[q];
        x[4 * q] = quad.x, x[4 * q + 1] = quad.y, x[4 * q + 2] = quad.z, x[4 * q + 3] = quad.w;
    }
}
