/* The interface of an adit plugin that is a shared object. One library offers one algorithm.
 *
 * adit loads the library in a child process, one for each device, so a crash costs only that
 * process. Write diagnostics to standard error and nothing to standard output.
 *
 * Versions: ADIT_ABI_VERSION changes when a struct or a signature here does, or a struct in the
 * kernels' search.h, and adit refuses a library of another version. New optional functions and
 * new flags leave it as it is.
 *
 * Errors: a function that returns `const char *` returns NULL on success, and otherwise a message
 * for the operator that stays valid, such as a literal. If the cause is a lack of memory, say
 * "out of memory": a replacement is then tried again without the plugin that it replaces.
 *
 * Threads: any call may come on any thread. Pointers are valid only during the call. */
#ifndef ADIT_H
#define ADIT_H

#include <stddef.h>
#include <stdint.h>

#define ADIT_ABI_VERSION 1

#ifdef _WIN32
#define ADIT_EXPORT __declspec(dllexport)
#else
#define ADIT_EXPORT __attribute__((visibility("default")))
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* The back ends, as flags. */
enum { ADIT_CPU = 1, ADIT_CUDA = 2, ADIT_OPENCL = 4 };

enum { ADIT_MAX_PARAMETERS = 8, ADIT_KERNEL_WORDS = 128 };

/* A whole number that the operator can set with --param NAME=VALUE. */
typedef struct {
    const char *name, *summary;
    int32_t least, most, default_value;
} adit_parameter;

typedef struct {
    const char *name, *text;
} adit_file;

/* A field that is left zero takes the default named beside it. */
typedef struct {
    const char *name; /* of the plugin and its algorithm: a-z, 0-9, '-' and '_' */
    const char *version;
    const char *summary;
    const char *family;           /* "header" (the default) or "ethash" */
    const char *digest_order;     /* "little-endian" or "big-endian"; the family's */
    const char *coinbase_hash;    /* "sha256d" (the default) or "sha256" */
    double difficulty_multiplier; /* scales a Stratum difficulty-1 target; 1 */

    /* A known answer from another implementation, under the default parameters, in hexadecimal:
     * the input of adit_hash, its digest (not reversed) and the seed, if the family has one. */
    const char *known_input, *known_digest, *known_seed;

    const adit_parameter *parameters; /* ends with a NULL name */
    uint32_t extra_size;              /* the bytes of adit_output.extra in use */

    /* The back ends that adit_search serves. Without ADIT_CPU, the CPU mines with adit_hash. */
    uint32_t backends;

    /* A kernel for adit to run and tune on the GPU back ends that adit_search does not serve.
     * The list ends with a NULL name. The first file is the source, NAME.cl, whose entry point is
     * `search` (see search.h). The others are the headers that it includes and, for CUDA, its PTX
     * as NAME.sm61.ptx, where 61 is the least compute capability that the PTX runs on. */
    const adit_file *kernel;
} adit_description;

/* What a hash depends on beside its input. */
typedef struct {
    int32_t parameters[ADIT_MAX_PARAMETERS]; /* in the order of adit_description.parameters */
    int64_t height;                          /* of the block, or -1 */
    uint32_t seed_size;                      /* 0 in the header family */
    uint8_t seed[32];
} adit_setup;

typedef struct {
    uint8_t digest[32]; /* as the hash yields it, not reversed */
    uint8_t extra[32];  /* what else a share carries, such as a mix digest */
} adit_output;

/* Required. */

/* Returns ADIT_ABI_VERSION. */
ADIT_EXPORT uint32_t adit_abi_version(void);

/* Returns a description that stays valid. It must not touch a device. */
ADIT_EXPORT const adit_description *adit_describe(void);

/* The reference, which checks every solution before it is submitted: the plainest code that is
 * right. The input is the 80-byte header, or the ethash family's header hash and big-endian nonce;
 * "adit hash" may pass any size. Calls run concurrently. */
ADIT_EXPORT const char *adit_hash(const adit_setup *setup, const uint8_t *input, size_t size, adit_output *output);

/* Required if adit_description.backends is not zero. */

typedef struct {
    uint64_t start;
    uint32_t count;     /* from 1 to 2^31; start + count may be one past the last nonce */
    uint8_t target[32]; /* big-endian; a digest at or below it wins */
    uint8_t data[80];   /* the header, whose last four bytes the nonce replaces, or a header hash */
} adit_work;

typedef struct {
    uint64_t nonce;
    adit_output output;
} adit_solution;

/* An open device. It stays at one address from adit_open to adit_close. */
typedef struct {
    adit_setup setup;     /* its height and seed are set from adit_prepare on */
    uint32_t backend;     /* one flag */
    uint32_t capacity;    /* the solutions that each search has room for */
    char pci_address[16]; /* as in 0000:0a:00.0, or empty */

    /* adit_open may change these. */
    uint32_t lanes;   /* the searches that run at once: the CPU's threads, or 1 on a GPU */
    uint32_t granule; /* the fewest nonces that fill a lane; 1 */
    void *state;      /* the library's own */
} adit_device;

/* Hashes every nonce of the work, which adit sizes to take about 20 ms. Sets *found to the number
 * of winners and stores, in any order, up to device->capacity of them; if there were more, adit
 * splits the work and asks again. Calls with different lanes run concurrently. */
ADIT_EXPORT const char *adit_search(const adit_device *device, uint32_t lane, const adit_work *work,
                                    adit_solution *solutions, uint32_t *found);

/* Optional. */

/* Claims and releases a device for adit_search. A failed adit_open is not followed by adit_close. */
ADIT_EXPORT const char *adit_open(adit_device *device);
ADIT_EXPORT void adit_close(adit_device *device);

/* Readies the device for device->setup, whenever that changes and while no search runs. A slow
 * step, such as building a dataset, does under a second's work, sets *done below *total, and is
 * called again with both as it left them. They are zero when a set-up begins, which may be before
 * the last one was finished. */
ADIT_EXPORT const char *adit_prepare(adit_device *device, uint64_t *done, uint64_t *total);

/* Makes the handed-over kernel's job.words of the work's data: the place for a midstate. Without
 * it they are the data's own little-endian words. */
ADIT_EXPORT void adit_kernel_words(const uint8_t *data, uint32_t words[ADIT_KERNEL_WORDS]);

#ifdef __cplusplus
}
#endif

#endif
