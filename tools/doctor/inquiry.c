#include <stdlib.h>

#include "aggregator/alignment.h"
#include "common/hello.h"
#include "common/memory.h"
#include "common/transport.h"
#include "tools/doctor/checks.h"
#include "tools/doctor/microphones.h"

#define PATIENCE 4.0 // Seconds for an answer; less than ZeroMQ gives a handshake.
#define INTERVAL 0.1
#define MOST_LATE 0.1 // Of a running node's steps.
enum { LEAST_ANSWERS = 5 };

#define COPY_SITE                                                                                  \
    "copy the site file from where the keys were made to both machines, and restart the "          \
    "aggregator"

typedef struct {
    Examination *examination;
    Transport *transport;
    uv_timer_t *timer;
    Hello hello;
    bool over, waiting;
    double started, asked, quickest;
    int answers;
    bool running;
    Wire__Report first, last; // Only their counts stay valid.
    Microphones microphones;
    const char *topic, *cure; // Of `failure`, or NULL.
    Error failure;
    WireBuffer buffer;
} Inquiry;

static void finish(Inquiry *inquiry) {
    inquiry->over = true;
    uv_timer_stop(inquiry->timer);
    uv_stop(inquiry->timer->loop);
}

static void fail(Inquiry *inquiry, const char *topic, const char *cure, const char *fault) {
    if (inquiry->over)
        return;
    inquiry->topic = topic;
    inquiry->cure = cure;
    error_set(&inquiry->failure, "%s", fault);
    finish(inquiry);
}

static void ask(Inquiry *inquiry);

static void on_timer(uv_timer_t *timer) {
    Inquiry *inquiry = timer->data;
    if (inquiry->waiting)
        fail(inquiry, "aggregator", "check the port, and install the same Earshot on both machines",
             "it accepts connections, but does not answer");
    else
        ask(inquiry);
}

static void ask(Inquiry *inquiry) {
    Wire__Up up = WIRE__UP__INIT;
    up.body_case = WIRE__UP__BODY_INQUIRY;
    up.inquiry = &inquiry->hello.message;
    size_t size = wire_pack(&inquiry->buffer, &up.base);
    inquiry->asked = service_now();
    inquiry->waiting = true;
    transport_send(inquiry->transport, NULL, inquiry->buffer.bytes, size);
    service_timer_start(inquiry->timer, on_timer, PATIENCE);
}

static void read_microphones(Microphones *microphones, const Wire__Report *report) {
    const SiteNode *node = microphones->node;
    if (report->levels.len != (size_t)node->mic_count || report->health.len != report->levels.len)
        return;
    for (int mic = 0; mic < node->mic_count; mic++) {
        int health = report->health.data[mic];
        microphones->levels[node->channels[mic]] = -(float)report->levels.data[mic];
        microphones->states[mic] = health <= MIC_DUPLICATE ? (MicState)health : MIC_GOOD;
    }
    microphones_read(microphones);
}

static void take_report(Inquiry *inquiry, const Wire__Report *report) {
    double now = service_now();
    inquiry->waiting = false;
    inquiry->quickest = fmin(inquiry->quickest, now - inquiry->asked);
    if (!inquiry->answers++)
        finding_ok("aggregator", "%s accepts this node", transport_address(inquiry->transport));
    if (report->connected && !inquiry->running) {
        finding_ok("node", "it is running and has joined, so the aggregator tells what it hears");
        inquiry->running = true;
        inquiry->started = now;
        inquiry->first = *report;
    }
    inquiry->last = *report;
    read_microphones(&inquiry->microphones, report);
    if (inquiry->running ? now - inquiry->started > inquiry->examination->seconds
                         : inquiry->answers >= LEAST_ANSWERS)
        finish(inquiry);
    else
        service_timer_start(inquiry->timer, on_timer, INTERVAL);
}

static void on_receive(void *context, const Sender *from, const uint8_t *bytes, size_t size) {
    (void)from;
    Inquiry *inquiry = context;
    const Wire__Down *down = wire_unpack(&inquiry->buffer, &wire__down__descriptor, bytes, size);
    if (inquiry->over || !down)
        return;
    if (down->body_case == WIRE__DOWN__BODY_REPORT) {
        take_report(inquiry, down->report);
    } else if (down->body_case == WIRE__DOWN__BODY_REFUSAL) {
        Error fault;
        error_set(&fault, "it refuses this node: %s", down->refusal);
        fail(inquiry, "aggregator",
             "give both machines the same site file, options and Earshot, and restart the "
             "aggregator",
             fault.message);
    }
}

static void on_notice(void *context, LinkEvent event) {
    Inquiry *inquiry = context;
    if (event == LINK_READY && !inquiry->over)
        ask(inquiry);
    else if (event == LINK_KEY_REFUSED)
        fail(inquiry, "keys", COPY_SITE, "this node's key is not in the aggregator's site file");
    else if (event == LINK_INCOMPATIBLE || event == LINK_BROKEN_OFF)
        fail(inquiry, "keys", COPY_SITE,
             "the handshake failed: the aggregator has other keys, or this is no aggregator");
}

#define BETTER_LINK                                                                                \
    "use a cable, or turn Wi-Fi's power saving off: 'sudo iw wlan0 set power_save off'"

static void judge_running_node(Inquiry *inquiry, Findings *findings) {
    if (!inquiry->microphones.readings) {
        finding_failure(
            findings, "device",
            "plug the board in again; \"journalctl -u 'earshot-node@*'\" has the reason",
            "the running node gets no audio");
        return;
    }
    microphones_judge(&inquiry->microphones, findings);
    double taken = (double)inquiry->last.steps - (double)inquiry->first.steps;
    double late = (double)inquiry->last.late - (double)inquiry->first.late;
    if (taken <= 0 || late > MOST_LATE * (taken + late))
        finding_failure(findings, "clock",
                        BETTER_LINK "; 'earshot bench' shows if the board keeps up",
                        "%.0f of the node's steps came in time, and %.0f too late", taken, late);
    else
        finding_ok("clock", "%.0f of the node's %.0f steps came in time", taken, taken + late);
}

static void judge(Inquiry *inquiry, Findings *findings) {
    if (inquiry->running)
        judge_running_node(inquiry, findings);
    if (inquiry->topic)
        finding_failure(findings, inquiry->topic, inquiry->cure, "%s", inquiry->failure.message);
    else if (inquiry->answers && inquiry->quickest > ALIGNMENT_MOST_WAIT)
        finding_failure(findings, "link", BETTER_LINK,
                        "a round trip takes at least %.0f ms, so steps will come too late",
                        inquiry->quickest * 1000);
    else if (inquiry->answers)
        finding_ok("link", "the quickest round trip took %.1f ms", inquiry->quickest * 1000);
}

bool check_aggregator(Examination *examination) {
    const NodeIdentity *identity = &examination->identity;
    if (!check_route(&identity->endpoint, &examination->findings))
        return false;
    Inquiry *inquiry = NEW(Inquiry, 1);
    inquiry->examination = examination;
    inquiry->quickest = INFINITY;
    inquiry->waiting = true;
    inquiry->microphones = (Microphones){.node = &identity->site->nodes[identity->node],
                                         .channels = MAX_CHANNELS,
                                         .only_mics = true};
    hello_describe(&inquiry->hello, identity->model, identity->site, identity->node, NULL);
    TransportSettings settings = {.endpoint = identity->endpoint,
                                  .keys = identity->keys,
                                  .context = inquiry,
                                  .receive = on_receive,
                                  .notice = on_notice,
                                  .server_key = identity->site->key};
    inquiry->timer = service_timer(&examination->service.loop, inquiry);
    inquiry->transport =
        transport_connect(&examination->service.loop, &settings, &inquiry->failure);
    if (inquiry->transport) {
        service_timer_start(inquiry->timer, on_timer, PATIENCE);
        service_run(&examination->service);
    } else {
        inquiry->topic = "aggregator";
        inquiry->cure = "correct the address";
    }
    judge(inquiry, &examination->findings);
    bool running = inquiry->running;
    service_close(inquiry->timer);
    transport_destroy(inquiry->transport);
    free(inquiry);
    return running;
}
