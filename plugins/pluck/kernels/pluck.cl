// Pluck. job.words is the header.
//
// Random access to device memory is the limit, so few hashes run at once, each with as much of
// its memory on the chip as possible. That leaves arithmetic to spare: all four threads of a
// team compute the same hash, and they divide only its memory accesses. A round must fit
// the instruction cache, since one warp on its own cannot hide a miss: hence the loops.
#include "memory.h"
#include "salsa.h"
#include "search.h"
#include "sha256.h"

typedef struct {
    u32 value, reciprocal;
} Divisor;

INLINE Divisor make_divisor(u32 value) {
    const Divisor divisor = {value, 0xffffffff / value};
    return divisor;
}

INLINE u32 modulo(u32 x, Divisor divisor) {
    // The estimated quotient is the true one or one less.
    const u32 rest = x - multiply_high(x, divisor.reciprocal) * divisor.value;
    return min(rest, rest - divisor.value);
}

// The block that pads a 64-byte message never changes, so its addends are computed once.
INLINE void fill_padding_addends(LOCAL u32 *addends) {
    if (local_id() == 0) {
        u32 w[16];
        sha256_pad(w, 0, 64);
        NO_UNROLL for (int round = 0; round < 64; round += 16) {
            UNROLL for (int t = 0; t < 16; t++) addends[round + t] = w[t] + sha256_constants[round + t];
            sha256_extend(w);
        }
    }
    group_barrier();
}

// Hashes sixteen big-endian words into little-endian words.
INLINE void hash_joint(const u32 *joint, LOCAL const u8 *padding_addends, u32 *digest) {
    u32 v[8], addends[16];
    sha256_begin(digest);
    sha256_compress(digest, joint);
    UNROLL for (int k = 0; k < 8; k++) v[k] = digest[k];
    NO_UNROLL for (int round = 0; round < 64; round += 16) {
        load_words(padding_addends + 4 * round, addends);
        load_words(padding_addends + 4 * round + 32, addends + 8);
        sha256_rounds(v, addends);
    }
    UNROLL for (int k = 0; k < 8; k++) digest[k] = swap_bytes(digest[k] + v[k]);
}

INLINE void hash_header(const Job *job, u32 nonce, u32 *digest) {
    u32 words[32];
    UNROLL for (int k = 0; k < 20; k++) words[k] = swap_bytes(k < 19 ? job->words[k] : nonce);
    sha256_pad(words + 16, 4, 80);
    sha256_begin(digest);
    sha256_compress(digest, words);
    sha256_compress(digest, words + 16);
    UNROLL for (int k = 0; k < 8; k++) digest[k] = swap_bytes(digest[k]);
}

// Draws sixteen random words from a block and from the one 128 bytes before round i.
INLINE void draw(const u32 *block, const u32 *older, u32 i, u32 *random) {
    // Opaque, or the compiler makes a branch of it.
    const u32 mask = opaque(i > 128 ? 0xffffffff : 0);
    UNROLL for (int k = 0; k < 16; k++) random[k] = block[k] ^ (older[k] & mask);
    salsa20_8(random, false);
}

// Round i writes the 32 bytes at offset i.
INLINE void run_round(const Memory *m, u32 i, Divisor read_range, Divisor write_range, LOCAL const u8 *padding_addends) {
    u32 recent[32 + 8], random[16], joint[16];
    u32 *const digest = recent + 32;
    load_recent(m, i, recent);

    draw(recent + 16, recent, i, random);
    UNROLL for (int k = 0; k < 8; k++) {
        joint[k] = swap_bytes(recent[24 + k]);
        random[k] = modulo(random[k], read_range);
    }
    gather(m, random, joint + 8);
    hash_joint(joint, padding_addends, digest);
    append(m, i, digest);

    draw(recent + 24, recent, i, random);
    UNROLL for (int k = 0; k < 16; k++) random[k] = modulo(random[k], write_range);
    UNROLL for (int k = 0; k < 16; k++) {
        // Copy k takes the four bytes at i - 4 + 2k.
        const u32 *source = digest - 1 + k / 2;
        u32 word = k % 2 ? permute_bytes(source[0], source[1], 0x5432) : source[0];
        // Copies land before i - 1, so the only source that one can change is the second's first byte.
        if (k == 1 && random[0] == i - 5) word = permute_bytes(word, 0, 0x3211);
        scatter(m, random[k], word, i);
    }
    team_memory_barrier();
}

INLINE void run_rounds(const Memory *m, u32 first, u32 end, LOCAL const u8 *padding_addends) {
    Divisor read_range = make_divisor(first - 36);
    NO_UNROLL for (u32 i = first; i < end; i += 32) {
        const Divisor write_range = make_divisor(i - 4);
        run_round(m, i, read_range, write_range, padding_addends);
        read_range = write_range;
    }
}

INLINE void begin_hash(const Memory *m, const Job *job, u32 nonce) {
    const u32 zeros[8] = {0};
    u32 digest[8];
    hash_header(job, nonce, digest);
    append(m, 0, digest);
    append(m, 32, zeros);
}

// Each team fills one hash's memory from `start` up to `end`, which are multiples of 1024.
KERNEL search(const Job job, GLOBAL Results *results, GLOBAL u8 *scratch, u32 near_end, u32 start,
              u32 end DYNAMIC_SHARED_PARAMETER(uint4, on_chip)) {
    DYNAMIC_SHARED(uint4, on_chip);
    SHARED uint4 padding_addends[64 / 4];
    fill_padding_addends((LOCAL u32 *)padding_addends);

    const u32 index = global_id() / TEAM;
    Memory m;
    m.on_chip = (LOCAL u8 *)on_chip + local_id() / TEAM * (NEAR_OFFSET + near_end);
    m.far = scratch + (u64)index * MEMORY_SIZE;
#ifdef __CUDACC__
    // A thread shuffles the pointer to itself, or the compiler derives it again for each access.
    m.far = (u8 *)__shfl_sync(__activemask(), (u64)m.far, local_id() % 32);
    __builtin_assume(__isGlobal(m.far));
#endif
    m.near_end = near_end;
    m.member = local_id() % TEAM;

    if (start == 0) begin_hash(&m, &job, (u32)job.start + index);
    else restore(&m, start);
    team_memory_barrier();

    // The first 64 bytes are there by now, and the last 32 are never written.
    run_rounds(&m, max(start, 64u), min(end, MEMORY_SIZE - 32u), (LOCAL const u8 *)padding_addends);

    if (end < MEMORY_SIZE) {
        save(&m);
    } else if (m.member == 0) {
        u32 digest[8];
        load_words(m.on_chip + NEAR_OFFSET, digest);
        report_little_endian(&job, results, index, digest);
    }
}
