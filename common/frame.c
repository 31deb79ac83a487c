#include "common/frame.h"

void frame_keep_classes(Frame *frame, ClassSet classes) {
    int kept = 0;
    for (int i = 0; i < frame->source_count; i++)
        if (source_is_among(&frame->sources[i], classes))
            frame->sources[kept++] = frame->sources[i];
    frame->source_count = kept;
}
