#include "tools/dcase_writer.h"

#include <inttypes.h>

static void write_until(DcaseWriter *writer, double time) {
    for (; (writer->next + 0.5) * DCASE_FRAME_SECONDS <= time; writer->next++) {
        for (int i = 0; i < writer->step.source_count; i++) {
            const Source *source = &writer->step.sources[i];
            fprintf(writer->out, "%" PRId64 ",%d,%" PRId64 ",%ld,%ld\n", writer->next,
                    source->class_number, source->id, lround(direction_azimuth(source->place)),
                    lround(direction_elevation(source->place)));
        }
    }
}

void dcase_writer_add(DcaseWriter *writer, const Frame *step) {
    if (writer->has_step)
        write_until(writer, (writer->step.time + step->time) / 2);
    writer->step = *step;
    writer->has_step = true;
}

void dcase_writer_finish(DcaseWriter *writer, double seconds) {
    write_until(writer, seconds);
}
