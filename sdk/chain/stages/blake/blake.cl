// BLAKE-512 of a header. The table holds the initial value and then pi.
#include "wide.h"

#define ROUNDS 16
#define INPUTS (16 * ROUNDS)
#define LENGTH 640
// The message word whose lower half is the nonce.
#define NONCE_WORD 9

CONSTANT u64 sigma[10] = {
    0x0123456789abcdef, 0xea489fd61c02b753, 0xb8c052fdae367194, 0x7931dcbe265a40f8, 0x905724afe1bc683d,
    0x2c6a0b834d75fe19, 0xc51fed4a0763928b, 0xdb7ec13950f4862a, 0x6fe9b308c2d714a5, 0xa2847615fb9e3cd0,
};

INLINE int word_of_input(int input) { return sigma[input / 16 % 10] >> (60 - input % 16 * 4) & 15; }

// Each input is a message word xor a word of pi. But for the nonce they are the same in every
// thread, so the group computes them once.
INLINE void share_inputs(LOCAL u64 *inputs, LOCAL u64 *m, const Job *job, const GLOBAL u32 *table) {
    if (local_id() == 0) {
        u64 block[16] = {0};
        read_big_endian(block, job->words, 10);
        block[NONCE_WORD] &= ~(u64)0xffffffff;
        block[10] = (u64)1 << 63;
        block[13] = 1;
        block[15] = LENGTH;
        UNROLL for (int i = 0; i < 16; i++) m[i] = block[i];
    }
    group_barrier();
    for (u32 input = local_id(); input < INPUTS; input += group_size())
        inputs[input] = m[word_of_input(input)] ^ table_word(table, 8 + word_of_input(input ^ 1));
    group_barrier();
}

// Were the inputs not volatile, the compiler would try to keep them all in registers.
INLINE void blake(u32 *value, u32 nonce, const volatile LOCAL u64 *inputs, const GLOBAL u32 *table) {
    u64 v[16];
    UNROLL for (int i = 0; i < 16; i++) v[i] = table_word(table, i);
    v[12] ^= LENGTH;
    v[13] ^= LENGTH;

    // Two inputs make a step. A round's first four steps mix the columns, and the others the diagonals.
    UNROLL for (int input = 0; input < INPUTS; input++) {
        const int step = input / 2 % 8, slant = step / 4;
        u64 *a = &v[step % 4], *b = &v[4 + (step + slant) % 4];
        u64 *c = &v[8 + (step + 2 * slant) % 4], *d = &v[12 + (step + 3 * slant) % 4];
        *a += *b + (inputs[input] ^ (word_of_input(input) == NONCE_WORD ? swap_bytes(nonce) : 0));
        *d = rotr64(*d ^ *a, input % 2 ? 16 : 32);
        *c += *d;
        *b = rotr64(*b ^ *c, input % 2 ? 11 : 25);
    }
    UNROLL for (int i = 0; i < 8; i++) v[i] ^= v[8 + i] ^ table_word(table, i);
    write_big_endian(value, v);
}

STAGE(blake512, 4) {
    SHARED u64 inputs[INPUTS], m[16];
    share_inputs(inputs, m, &job, table);
    START(value, nonce, blake(value, nonce, inputs, table));
}
