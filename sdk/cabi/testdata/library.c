/* A toy algorithm that uses every part of adit.h. Each FAULT_ macro breaks it in one way. */
#include <stdlib.h>
#include <string.h>

#include "adit.h"

#define STRING(...) #__VA_ARGS__
#define EXPANDED(...) STRING(__VA_ARGS__)
/* The kernel shares this with the reference. */
#define MIX(x) (x ^= x >> 16, x *= 0x7feb352du, x ^= x >> 15, x *= 0x846ca68bu, x ^= x >> 16)

static const adit_parameter parameters[] = {{"unused", "", 0, 9, 5}, {"salt", "is hashed too", 0, 99, 0}, {0}};

/* It knows neither salt nor seed, and gets its data only through adit_kernel_words. */
static const adit_file kernel[] = {
    {"toy.cl", "#include \"search.h\"\n#include \"own.h\"\n"},
    {"own.h", EXPANDED(KERNEL search(const Job job, GLOBAL Results *results) {
         FOR_EACH_NONCE(index, job) {
             u32 x = job.words[127], out[16];
             for (int i = 7; i >= 0; i--) x += (u8)((job.start + index) >> 8 * i), MIX(x);
             for (int i = 0; i < 16; i++) x++, out[i] = MIX(x);
             out[3] ^= (u32)job.start + index;
             report_big_endian(&job, results, index, out, out + 8);
         }
     })},
    {0},
};

static const adit_description description = {
    .name = "toy",
    .version = "1.2",
    .family = "ethash",
    .coinbase_hash = "sha256",
    .difficulty_multiplier = 256,
    .known_input = "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f2021222324252627",
#ifdef FAULT_SHORT_DIGEST
    .known_digest = "00",
#else
    .known_digest = "1a8b039061e98c0bfa22f6703df3cce4494e9acb73668aa7921ab1615be48608",
#endif
    .known_seed = "00",
    .parameters = parameters,
    .extra_size = 20,
    .backends = ADIT_CPU,
    .kernel = kernel,
};

uint32_t adit_abi_version(void) {
#ifdef FAULT_VERSION
    return ADIT_ABI_VERSION + 1;
#endif
    return ADIT_ABI_VERSION;
}

const adit_description *adit_describe(void) {
#ifdef FAULT_NULL
    return NULL;
#endif
#ifdef FAULT_CRASH_AT_LOAD
    *(volatile int *)8 = 0;
#endif
    return &description;
}

static uint32_t absorb(uint32_t x, const uint8_t *input, size_t size) {
    for (size_t i = 0; i < size; i++) x += input[i], MIX(x);
    return x;
}

static uint32_t key(const adit_setup *setup) { return setup->parameters[1] + setup->seed[0] + setup->height + 1; }

static void toy(uint32_t x, const uint8_t *input, adit_output *output) {
    uint32_t out[16];
    x = absorb(x, input, 40);
    for (int i = 0; i < 16; i++) x++, out[i] = MIX(x);
    /* With a state this small, two nonces would soon share a digest. */
    for (int i = 0; i < 4; i++) out[3] ^= (uint32_t)input[39 - i] << 8 * i;
    memcpy(output, out, sizeof out);
}

#ifndef FAULT_NO_HASH
const char *adit_hash(const adit_setup *setup, const uint8_t *input, size_t size, adit_output *output) {
    if (size != 40) return "toy takes 40 bytes";
    toy(key(setup), input, output);
    return NULL;
}
#endif

void adit_kernel_words(const uint8_t *data, uint32_t words[ADIT_KERNEL_WORDS]) { words[127] = absorb(0, data, 32); }

const char *adit_open(adit_device *device) {
    device->lanes = 2;
    device->granule = 2 * device->capacity;
    device->state = malloc(sizeof(uint32_t));
    return NULL;
}

void adit_close(adit_device *device) { free(device->state); }

/* Only the last of three steps makes the state right. */
const char *adit_prepare(adit_device *device, uint64_t *done, uint64_t *total) {
    *total = 3;
    *(uint32_t *)device->state = key(&device->setup) + *total - ++*done;
    return NULL;
}

#ifndef FAULT_NO_SEARCH
const char *adit_search(const adit_device *device, uint32_t lane, const adit_work *work, adit_solution *solutions, uint32_t *found) {
#ifdef FAULT_CRASH_IN_SEARCH
    *(volatile int *)8 = 0;
#endif
    uint8_t input[40];
    memcpy(input, work->data, 32);
    *found = 0;
    for (uint32_t index = 0; index < work->count; index++) {
        adit_solution solution = {work->start + index};
        for (int i = 0; i < 8; i++) input[32 + i] = solution.nonce >> (56 - 8 * i);
        toy(*(uint32_t *)device->state, input, &solution.output);
        if (memcmp(solution.output.digest, work->target, 32) > 0) continue;
#ifndef FAULT_OVERRUN
        if (*found < device->capacity)
#endif
            solutions[*found] = solution;
        ++*found;
    }
    return NULL;
}
#endif
