// The readers of server-sent events. Each has a queue of its own, and misses whole events while
// that is full. One with nothing to read is suspended, and costs nothing.
#pragma once

#include "aggregator/web/calls.h"
#include "common/frame.h"

enum { MAX_STREAMS = 32 };

typedef struct {
    ClassSet classes; // Of the sources that it gets.
    bool heat;
} StreamWishes;

typedef struct Stream Stream;

// Starts as all zero. After a call that sends, the daemon must run.
typedef struct {
    int count;
    Stream *open[MAX_STREAMS];
    int64_t dropped;
    bool ending;
} Streams;

// NULL where there are too many. The stream is open until its response is destroyed.
struct MHD_Response *streams_open(Streams *streams, struct MHD_Connection *connection,
                                  StreamWishes wishes);
bool streams_want_heat(const Streams *streams);

void streams_send_frame(Streams *streams, const Frame *frame);
// `line` is one line of JSON, with its newline.
void streams_send_heat(Streams *streams, const char *line);
// A comment. Only writing finds out that a suspended reader has gone.
void streams_send_pulse(Streams *streams);
// Each ends once its queue is empty.
void streams_end(Streams *streams);
