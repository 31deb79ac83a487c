#include "common/frame.h"

const char *unobserved_name(int kind) {
    static const char *const names[UNOBSERVED_KINDS] = {"side", "cone", "height", "range"};
    return names[kind];
}

void frame_keep_classes(Frame *frame, ClassSet classes) {
    int kept = 0;
    for (int i = 0; i < frame->source_count; i++)
        if (source_is_among(&frame->sources[i], classes))
            frame->sources[kept++] = frame->sources[i];
    frame->source_count = kept;
}
