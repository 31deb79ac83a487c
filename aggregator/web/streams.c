#include "aggregator/web/streams.h"

#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "aggregator/json_line.h"
#include "common/memory.h"

// Bytes. The kernel's own buffer would grow to minutes of stale events.
enum { QUEUE_SIZE = JSON_LINE_SIZE + 1024, SOCKET_BUFFER = 32 * 1024, BLOCK = 8192 };

struct Stream {
    Streams *streams;
    struct MHD_Connection *connection;
    StreamWishes wishes;
    bool suspended;
    size_t size;
    char queue[QUEUE_SIZE];
};

static ssize_t read_queue(void *context, uint64_t position, char *bytes, size_t room) {
    (void)position;
    Stream *stream = context;
    if (!stream->size && stream->streams->ending)
        return MHD_CONTENT_READER_END_OF_STREAM;
    if (!stream->size) {
        http.MHD_suspend_connection(stream->connection);
        stream->suspended = true;
        return 0;
    }
    size_t size = stream->size < room ? stream->size : room;
    memcpy(bytes, stream->queue, size);
    stream->size -= size;
    memmove(stream->queue, stream->queue + size, stream->size);
    return (ssize_t)size;
}

static void close_stream(void *context) {
    Streams *streams = ((Stream *)context)->streams;
    for (int i = 0; i < streams->count; i++)
        if (streams->open[i] == context)
            streams->open[i] = streams->open[--streams->count];
    free(context);
}

static void wake(Stream *stream) {
    if (stream->suspended)
        http.MHD_resume_connection(stream->connection);
    stream->suspended = false;
}

static void send_event(Stream *stream, const char *start, const char *line) {
    if (stream->size + strlen(start) + strlen(line) + 1 > QUEUE_SIZE) {
        stream->streams->dropped++;
        return;
    }
    char *end = stpcpy(stpcpy(stream->queue + stream->size, start), line);
    *end++ = '\n';
    stream->size = end - stream->queue;
    wake(stream);
}

struct MHD_Response *streams_open(Streams *streams, struct MHD_Connection *connection,
                                  StreamWishes wishes) {
    if (streams->count == MAX_STREAMS)
        return NULL;
    Stream *stream = streams->open[streams->count++] = NEW(Stream, 1);
    stream->streams = streams;
    stream->connection = connection;
    stream->wishes = wishes;
    setsockopt(
        http.MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd,
        SOL_SOCKET, SO_SNDBUF, &(int){SOCKET_BUFFER}, sizeof(int));
    send_event(stream, "retry: ", "1000\n");
    return http.MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, BLOCK, read_queue, stream,
                                                  close_stream);
}

bool streams_want_heat(const Streams *streams) {
    for (int i = 0; i < streams->count; i++)
        if (streams->open[i]->wishes.heat)
            return true;
    return false;
}

void streams_send_frame(Streams *streams, const Frame *frame) {
    char line[JSON_LINE_SIZE];
    for (int i = 0; i < streams->count; i++) {
        ClassSet classes = streams->open[i]->wishes.classes;
        if (!i || classes != streams->open[i - 1]->wishes.classes) {
            Frame chosen = *frame;
            frame_keep_classes(&chosen, classes);
            json_line_format(&chosen, line);
        }
        send_event(streams->open[i], "data: ", line);
    }
}

void streams_send_heat(Streams *streams, const char *line) {
    for (int i = 0; i < streams->count; i++)
        if (streams->open[i]->wishes.heat)
            send_event(streams->open[i], "event: heat\ndata: ", line);
}

void streams_send_pulse(Streams *streams) {
    for (int i = 0; i < streams->count; i++)
        if (!streams->open[i]->size)
            send_event(streams->open[i], ":", "\n");
}

void streams_end(Streams *streams) {
    streams->ending = true;
    for (int i = 0; i < streams->count; i++)
        wake(streams->open[i]);
}
