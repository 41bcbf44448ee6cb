#include "stage.h"

STAGE(report_winners, 4) {
    const u32 index = global_id();
    if (index >= job.count) return;
    // The digest's upper half rules out nearly every value.
    u32 digest[8];
    unpack(digest + 4, *quarter_of(values, index, 1));
    if (digest[7] > job.target[0]) return;
    unpack(digest, *quarter_of(values, index, 0));
    report_little_endian(&job, results, index, digest);
}
