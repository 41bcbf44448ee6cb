// PBKDF2-HMAC-SHA-256 with one iteration and the header as password, as scrypt uses it twice.
#include "sha256.h"

// A hash runs sixteen of these against thousands of Salsa rounds, so small code beats fast code.
NOINLINE void compress(u32 *state, const u32 *block) { sha256_compress(state, block); }

typedef struct {
    u32 inner[8], outer[8];
} Hmac;

INLINE void copy_words(u32 *to, const u32 *from, int count) {
    UNROLL for (int i = 0; i < count; i++) to[i] = from[i];
}

INLINE void absorb_key(u32 *state, const u32 *key, u32 pad) {
    u32 block[16];
    UNROLL for (int i = 0; i < 16; i++) block[i] = i < 8 ? key[i] ^ pad : pad;
    sha256_begin(state);
    compress(state, block);
}

// The header, twenty big-endian words, is longer than a block, so the key is its hash.
INLINE void hmac_begin(Hmac *hmac, const u32 *header) {
    u32 key[8], block[16];
    sha256_begin(key);
    compress(key, header);
    copy_words(block, header + 16, 4);
    sha256_pad(block, 4, 80);
    compress(key, block);
    absorb_key(hmac->inner, key, 0x36363636);
    absorb_key(hmac->outer, key, 0x5c5c5c5c);
}

// Finishes an HMAC from the inner state before its last block, and gives little-endian words.
INLINE void hmac_end(const Hmac *hmac, const u32 *inner, const u32 *last_block, u32 *out) {
    u32 block[16], state[8];
    copy_words(block, inner, 8);
    compress(block, last_block);
    sha256_pad(block, 8, 64 + 32);
    copy_words(state, hmac->outer, 8);
    compress(state, block);
    UNROLL for (int i = 0; i < 8; i++) out[i] = swap_bytes(state[i]);
}

// Derives the 32 words that ROMix starts from, with the header as salt.
INLINE void pbkdf2_expand(const Hmac *hmac, const u32 *header, u32 *x) {
    u32 inner[8], block[16];
    copy_words(inner, hmac->inner, 8);
    compress(inner, header);
    copy_words(block, header + 16, 4);
    sha256_pad(block, 5, 64 + 80 + 4);
    UNROLL for (int part = 0; part < 4; part++) {
        block[4] = part + 1;
        hmac_end(hmac, inner, block, x + 8 * part);
    }
}

// Derives the digest, with ROMix's 32 words as salt.
INLINE void pbkdf2_digest(const Hmac *hmac, const u32 *x, u32 *digest) {
    u32 inner[8], block[16];
    copy_words(inner, hmac->inner, 8);
    UNROLL for (int part = 0; part < 2; part++) {
        UNROLL for (int i = 0; i < 16; i++) block[i] = swap_bytes(x[16 * part + i]);
        compress(inner, block);
    }
    block[0] = 1;
    sha256_pad(block, 1, 64 + 128 + 4);
    hmac_end(hmac, inner, block, digest);
}
