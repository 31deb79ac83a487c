#include "tools/teaching/pool.h"

#include "common/lanes.h"

#define CODE_STEP (1 / 32.F)

typedef int8_t Codes __attribute__((vector_size(LANES), aligned(1), may_alias));

void SIMD(example_pack)(const Patch *patch, Example *example) {
    for (int i = 0; i < PATCH_VALUES; i += LANES) {
        Lanes steps = lanes_clamp(lanes_load((const float *)patch + i) / CODE_STEP, -127, 127);
        IntLanes rounded = __builtin_convertvector(steps + 128.5F, IntLanes) - 128;
        *(Codes *)(example->codes + i) = __builtin_convertvector(rounded, Codes);
    }
}

void SIMD(example_blend)(const Example *first, const Example *second, float share,
                         const float *offsets, Patch *patch) {
    enum { FRAME_VALUES = PATCH_VALUES / PATCH_FRAMES };
    for (int at = 0; at < PATCH_VALUES; at += FRAME_VALUES) {
        float a[FRAME_VALUES], b[FRAME_VALUES];
        for (int i = 0; i < FRAME_VALUES; i++) {
            a[i] = first->codes[at + i];
            b[i] = second->codes[at + i];
        }
        for (int i = 0; i < FRAME_VALUES; i += LANES)
            lanes_store((float *)patch + at + i, lanes_load(offsets + i) +
                                                     CODE_STEP * (1 - share) * lanes_load(a + i) +
                                                     CODE_STEP * share * lanes_load(b + i));
    }
}
