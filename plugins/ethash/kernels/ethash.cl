// Ethash's dataset and search.
//
// Each thread owns one item or hash, and does its Keccak alone. For the walk between the two
// Keccaks, neighbouring threads form a team that reads every table entry as one memory transaction:
// each member holds 16 bytes of all the team's mixes. Members talk through shared memory, so the
// width of a warp does not matter.
#include "keccak.h"
#include "search.h"

// Sizes are in chunks, the 16 bytes that a thread loads at once. gpu.go mirrors the last two.
#define ITEM_CHUNKS 4
#define ROW_CHUNKS 8
#define MAX_PARTS 8

#define ITEM_PARENTS 256
#define HASH_ACCESSES 64
// So much of the light cache can stay in a large card's second-level cache, if the rest gives way.
#define RESIDENT_CHUNKS ((22 << 20) / 16)

typedef GLOBAL const uint4 *Entry;

// A table of entries, cut into parts of 2^part_bits entries where no buffer can hold it all.
typedef struct {
    u32 entries;
    u32 reciprocal; // 2^32 / entries, rounded down
    u32 part_bits;
} Table;

// A group's shared memory. All but parts have a place for each thread.
typedef struct {
    LOCAL Entry *parts;
    LOCAL uint4 *items; // what passes between an owner and its team
    LOCAL Entry *picks; // the entry that each mix reads next
    LOCAL u32 *words;   // the word of each mix that picks it
} Exchange;

INLINE Exchange lay_out(LOCAL uint4 *shared) {
    Exchange exchange;
    exchange.parts = (LOCAL Entry *)shared;
    exchange.items = shared + MAX_PARTS / 2;
    exchange.picks = (LOCAL Entry *)(exchange.items + ITEM_CHUNKS * group_size());
    exchange.words = (LOCAL u32 *)(exchange.items + (2 * ITEM_CHUNKS + 1) * group_size() / 2);
    return exchange;
}

INLINE u32 fnv(u32 a, u32 b) { return a * 0x01000193 ^ b; }

INLINE u32 word_of(uint4 chunk, int index) { return index == 0 ? chunk.x : index == 1 ? chunk.y : index == 2 ? chunk.z : chunk.w; }

// The estimate of the quotient is short by one at most.
INLINE u32 entry_index(Table table, u32 x) {
    x -= multiply_high(x, table.reciprocal) * table.entries;
    return min(x, x - table.entries);
}

#define LOAD_CHUNK(kind, value, chunk) \
    asm("ld.global." kind ".v4.u32 {%0, %1, %2, %3}, [%4];" : "=r"(value.x), "=r"(value.y), "=r"(value.z), "=r"(value.w) : "l"(chunk))

// A chunk that is only passing through is the first to leave the second-level cache.
INLINE uint4 load_chunk(Entry chunk, bool passing) {
#ifdef INLINE_PTX
    uint4 value;
    if (passing) LOAD_CHUNK("lu", value, chunk);
    else LOAD_CHUNK("nc", value, chunk);
    return value;
#else
    return *chunk;
#endif
}

// The reference's walk, for a team with a member for each chunk of an entry. mixes[m] is this
// thread's chunk of member m's mix, and salt is that of its own. Unless resident_end is null, the
// entries from there on are only passing through.
INLINE void walk(uint4 *mixes, const int team, const u32 steps, u32 salt, Table table, Exchange exchange, Entry resident_end) {
    const u32 me = local_id(), member = me % team, first = me - member;
    NO_UNROLL for (u32 step = 0; step < steps; step += 4) {
        UNROLL for (int k = 0; k < 4; k++) {
            // One member has the picking word of every mix. It deals them out, so that each
            // member does one division and not all of them.
            if (member == step / 4 % team) {
                UNROLL for (int m = 0; m < team; m += 4)
                    *(LOCAL uint4 *)&exchange.words[first + m] = make_uint4(
                        word_of(mixes[m], k), word_of(mixes[m + 1], k), word_of(mixes[m + 2], k), word_of(mixes[m + 3], k));
            }
            team_barrier();
            const u32 index = entry_index(table, fnv(salt ^ (step + k), exchange.words[me]));
            const u32 part = index >> table.part_bits;
            exchange.picks[me] = exchange.parts[part] + (size_t)(index - (part << table.part_bits)) * team;
            team_barrier();

            uint4 picked[ROW_CHUNKS];
            UNROLL for (int m = 0; m < team; m++) {
                const Entry entry = exchange.picks[first + m];
                picked[m] = load_chunk(entry + member, resident_end && entry >= resident_end);
            }
            UNROLL for (int m = 0; m < team; m++)
                mixes[m] = make_uint4(fnv(mixes[m].x, picked[m].x), fnv(mixes[m].y, picked[m].y),
                                      fnv(mixes[m].z, picked[m].z), fnv(mixes[m].w, picked[m].w));
        }
    }
}

// Pads a message of so many lanes, for a sponge that absorbs `rate` of them, and permutes.
INLINE void absorb(u64 state[25], const int lanes, const int rate) {
    UNROLL for (int i = lanes; i < 25; i++) state[i] = i == lanes;
    state[rate - 1] |= (u64)1 << 63;
    keccak_f1600(state);
}

INLINE void keccak512(u64 state[25], const int lanes) { absorb(state, lanes, 9); }
INLINE void keccak256(u64 state[25], const int lanes) { absorb(state, lanes, 17); }

INLINE uint4 get_chunk(const u64 *state, int chunk) {
    const u64 low = state[2 * chunk], high = state[2 * chunk + 1];
    return make_uint4(low_half(low), high_half(low), low_half(high), high_half(high));
}

INLINE void set_chunk(u64 *state, int chunk, uint4 value) {
    state[2 * chunk] = join_halves(value.x, value.y);
    state[2 * chunk + 1] = join_halves(value.z, value.w);
}

// Starts the team's mixes from each member's Keccak-512, repeated to the length of an entry.
INLINE void deal_mixes(uint4 *mixes, const int team, const u64 *state, Exchange exchange) {
    const u32 me = local_id(), member = me % team, first = me - member;
    UNROLL for (int c = 0; c < ITEM_CHUNKS; c++) exchange.items[me * ITEM_CHUNKS + c] = get_chunk(state, c);
    // The whole group waits here, since its first thread has just written exchange.parts.
    group_barrier();
    UNROLL for (int m = 0; m < team; m++) mixes[m] = exchange.items[(first + m) * ITEM_CHUNKS + member % ITEM_CHUNKS];
}

// Computes `count` items of the dataset from `start` on, into a part whose item `offset` that is.
KERNEL BOUNDS(128, 5) build_dataset(GLOBAL uint4 *part, u32 offset, u32 start, u32 count, const Table table,
                                    GLOBAL const uint4 *cache DYNAMIC_SHARED_PARAMETER(uint4, shared)) {
    DYNAMIC_SHARED(uint4, shared);
    const Exchange exchange = lay_out(shared);
    const u32 me = local_id(), member = me % ITEM_CHUNKS, first = me - member, index = start + global_id();
    if (me == 0) exchange.parts[0] = cache;

    u64 state[25];
    UNROLL for (int c = 0; c < ITEM_CHUNKS; c++) set_chunk(state, c, cache[entry_index(table, index) * ITEM_CHUNKS + c]);
    state[0] ^= index;
    keccak512(state, 8);

    uint4 mixes[ITEM_CHUNKS];
    deal_mixes(mixes, ITEM_CHUNKS, state, exchange);
    walk(mixes, ITEM_CHUNKS, ITEM_PARENTS, index, table, exchange, cache + RESIDENT_CHUNKS);
    UNROLL for (int m = 0; m < ITEM_CHUNKS; m++) exchange.items[(first + m) * ITEM_CHUNKS + member] = mixes[m];
    team_barrier();

    UNROLL for (int c = 0; c < ITEM_CHUNKS; c++) set_chunk(state, c, exchange.items[me * ITEM_CHUNKS + c]);
    keccak512(state, 8);
    if (global_id() >= count) return;
    UNROLL for (int c = 0; c < ITEM_CHUNKS; c++) part[(size_t)(offset + global_id()) * ITEM_CHUNKS + c] = get_chunk(state, c);
}

// Hashes one nonce on each thread. job.words is the header hash.
KERNEL search(const Job job, GLOBAL Results *results, const Table table, Entry part0, Entry part1, Entry part2, Entry part3,
              Entry part4, Entry part5, Entry part6, Entry part7 DYNAMIC_SHARED_PARAMETER(uint4, shared)) {
    DYNAMIC_SHARED(uint4, shared);
    const Exchange exchange = lay_out(shared);
    const u32 me = local_id(), member = me % ROW_CHUNKS, first = me - member;
    if (me == 0) {
        const Entry parts[MAX_PARTS] = {part0, part1, part2, part3, part4, part5, part6, part7};
        UNROLL for (int i = 0; i < MAX_PARTS; i++) exchange.parts[i] = parts[i];
    }

    u64 state[25];
    UNROLL for (int i = 0; i < 4; i++) state[i] = join_halves(job.words[2 * i], job.words[2 * i + 1]);
    state[4] = job.start + global_id();
    keccak512(state, 5);

    uint4 mixes[ROW_CHUNKS];
    deal_mixes(mixes, ROW_CHUNKS, state, exchange);
    walk(mixes, ROW_CHUNKS, HASH_ACCESSES, low_half(state[0]), table, exchange, 0);

    // Each seed has waited in exchange.items. Once it is taken back, the mix digest takes its place.
    UNROLL for (int c = 0; c < ITEM_CHUNKS; c++) set_chunk(state, c, exchange.items[me * ITEM_CHUNKS + c]);
    team_barrier();
    UNROLL for (int m = 0; m < ROW_CHUNKS; m++)
        ((LOCAL u32 *)&exchange.items[(first + m) * ITEM_CHUNKS])[member] =
            fnv(fnv(fnv(mixes[m].x, mixes[m].y), mixes[m].z), mixes[m].w);
    team_barrier();
    UNROLL for (int c = 0; c < 2; c++) set_chunk(state, ITEM_CHUNKS + c, exchange.items[me * ITEM_CHUNKS + c]);
    keccak256(state, 12);

    u32 digest[8], mix_digest[8];
    UNROLL for (int i = 0; i < 8; i++) {
        digest[i] = word_of(get_chunk(state, i / 4), i % 4);
        mix_digest[i] = word_of(exchange.items[me * ITEM_CHUNKS + i / 4], i % 4);
    }
    report_big_endian(&job, results, global_id(), digest, mix_digest);
}
