// Runs the node's own pipeline on its input, and meters every channel beside it.
#include <stdio.h>
#include <string.h>

#include "common/audio_file.h"
#include "common/samples.h"
#include "node/capture/worker.h"
#include "tools/doctor/checks.h"
#include "tools/doctor/microphones.h"

#define READING_SECONDS 0.1
#define SILENCE_PATIENCE 5.0 // Seconds for the first audio to come.
#define SETTLING_SECONDS 0.5 // A slow board may overrun while the stream starts.
// Crystals are far closer than this, and usual rates are at least 8% apart.
#define RATE_TOLERANCE 0.04
#define LEAST_SECONDS 4.0 // To measure the rate.

typedef struct {
    double time, frames;
    double origin; // When frame 0 was heard at the latest, or 0 where nothing has arrived.
} Arrival;

typedef struct {
    Examination *examination;
    uv_async_t wake;
    uv_timer_t *timer;
    CaptureWorker *worker;
    NodePipeline *pipeline;
    char name[sizeof((Capture *)0)->name];
    int rate;
    bool over;
    const Error *failure;

    Microphones microphones;
    MicSet inverted;
    double sums[MAX_CHANNELS], squares[MAX_CHANNELS];
    int summed;

    double started, frames;
    Arrival promptest[4]; // In each quarter of the time.
    int gaps;
} Listening;

static void take_reading(Listening *listening) {
    Microphones *microphones = &listening->microphones;
    for (int channel = 0; channel < microphones->channels; channel++) {
        double mean = listening->sums[channel] / listening->summed;
        double power = listening->squares[channel] / listening->summed - mean * mean;
        microphones->levels[channel] = (float)(10 * log10(fmax(power, 1e-20)));
        listening->sums[channel] = listening->squares[channel] = 0;
    }
    listening->summed = 0;
    microphones_read(microphones);
}

static void meter(Listening *listening, const CaptureBlock *block) {
    const float *sample = block->frames;
    for (int frame = 0; frame < block->count; frame++)
        for (int channel = 0; channel < listening->microphones.channels; channel++, sample++) {
            listening->sums[channel] += *sample;
            listening->squares[channel] += (double)*sample * *sample;
        }
    listening->summed += block->count;
    if (listening->summed >= READING_SECONDS * listening->rate)
        take_reading(listening);
}

static void examine(Listening *listening, const CaptureBlock *block) {
    Microphones *microphones = &listening->microphones;
    for (int done = 0; done < block->count;) {
        const float *rest = block->frames + (ptrdiff_t)done * microphones->channels;
        done += node_pipeline_push(listening->pipeline, rest, block->count - done);
        for (NodeStep step; node_pipeline_pull(listening->pipeline, &step);) {
            memcpy(microphones->states, step.states, sizeof step.states);
            microphones->rotation = step.rotation;
            listening->inverted = step.inverted;
        }
    }
}

// No frame arrives early, so the promptest arrival ties the frames to the clock.
static void time_arrival(Listening *listening, const CaptureBlock *block) {
    listening->frames += block->count;
    double share = (block->time - listening->started) / listening->examination->seconds;
    Arrival *promptest = &listening->promptest[(int)fmin(fmax(4 * share, 0), 3)];
    double origin = block->time - listening->frames / listening->rate;
    if (!promptest->origin || origin < promptest->origin)
        *promptest = (Arrival){block->time, listening->frames, origin};
}

static void finish(Listening *listening) {
    listening->over = true;
    uv_stop(listening->wake.loop);
}

static void on_time_up(uv_timer_t *timer) {
    finish(timer->data);
}

static void take_block(Listening *listening, const CaptureBlock *block) {
    if (!listening->started)
        listening->started = block->time;
    time_arrival(listening, block);
    int samples = block->count * listening->microphones.channels;
    bool wild = SIMD_CALL(samples_find_wild)(block->frames, samples, MAX_SAMPLE) >= 0;
    bool settled = block->time - listening->started > SETTLING_SECONDS;
    listening->gaps += wild || (settled && block->gap != GAP_NONE);
    if (wild)
        return;
    examine(listening, block);
    bool unread = !listening->microphones.readings;
    meter(listening, block);
    // Not from the first block: a stall after that one would pass for a device without audio.
    if (unread && listening->microphones.readings)
        service_timer_start(listening->timer, on_time_up, listening->examination->seconds);
}

static void on_wake(uv_async_t *wake) {
    enum { BLOCKS_AT_ONCE = 256 }; // An input that floods must not keep the timer from its turn.
    Listening *listening = wake->data;
    if (listening->over)
        return;
    bool ended = capture_worker_over(listening->worker, &listening->failure);
    CaptureQueue *queue = capture_worker_queue(listening->worker);
    const CaptureBlock *block;
    for (int i = 0; i < BLOCKS_AT_ONCE && (block = capture_queue_peek(queue)); i++) {
        take_block(listening, block);
        capture_queue_pop(queue);
        capture_queue_wake_after(queue, 1);
    }
    if (ended)
        finish(listening);
}

static void judge_clock(const Listening *listening, Findings *findings) {
    // From the second quarter, when the start's backlog is gone, to the last.
    Arrival early = listening->promptest[1], late = listening->promptest[3];
    double seconds = listening->examination->seconds;
    if (listening->gaps)
        finding_failure(findings, "clock",
                        "stop other heavy programs, and try another USB port or power supply",
                        "the audio broke off %d time%s", listening->gaps,
                        listening->gaps == 1 ? "" : "s");
    else if (!early.origin || !late.origin || seconds < LEAST_SECONDS)
        finding_doubt("clock", "listen for 4 s or more, to the end",
                      "too little audio to measure its rate");
    else if (fabs(late.origin - early.origin) > RATE_TOLERANCE * seconds / 2)
        finding_failure(findings, "clock", "give the card's true rate with --rate",
                        "it claims %d Hz, but delivers about %.0f", listening->rate,
                        (late.frames - early.frames) / (late.time - early.time));
    else
        finding_ok("clock", "the audio comes without gaps, at the rate that it claims");
}

static void judge(Listening *listening, Findings *findings) {
    Microphones *microphones = &listening->microphones;
    if (microphones->readings) {
        microphones_judge(microphones, findings);
        for (int mic = 0; mic < microphones->node->mic_count; mic++)
            if (mics_have(listening->inverted, mic))
                finding_doubt("microphones", "none is needed, as the node undoes it",
                              "microphone %d has inverted polarity", mic);
        judge_clock(listening, findings);
    }
    if (listening->failure || !microphones->readings)
        finding_failure(findings, "device", "plug it in again, and read 'dmesg'", "%s: %s",
                        listening->name,
                        listening->failure ? listening->failure->message : "no audio came");
}

static void listen_to(Listening *listening, Capture *capture) {
    Examination *examination = listening->examination;
    uv_loop_t *loop = &examination->service.loop;
    printf("\nListening for %g s: talk or clap.\n", examination->seconds);
    fflush(stdout);
    uv_async_init(loop, &listening->wake, on_wake);
    listening->wake.data = listening;
    listening->timer = service_timer(loop, listening);
    service_timer_start(listening->timer, on_time_up, SILENCE_PATIENCE);
    listening->worker = capture_worker_start(capture, &listening->wake);
    service_run(&examination->service);
    listening->over = true;
    judge(listening, &examination->findings);
    service_close(listening->timer);
    if (capture_worker_stop(listening->worker))
        uv_close((uv_handle_t *)&listening->wake, NULL);
    else
        uv_unref((uv_handle_t *)&listening->wake);
}

void check_input(Examination *examination) {
    const NodeIdentity *identity = &examination->identity;
    const SiteNode *node = &identity->site->nodes[identity->node];
    Findings *findings = &examination->findings;
    const char *device = examination->choice.device ? examination->choice.device : node->device;
    if (device && !check_device(device, node, &examination->choice, findings))
        return;
    Error error;
    Capture *capture = capture_open(node, &examination->choice, &error);
    if (!capture) {
        finding_failure(findings, "device", "take `device` and `array` from 'earshot devices'",
                        "%s", error.message);
        return;
    }
    finding_ok("device", "%s opens at %d Hz", capture->name, capture->rate);
    static Listening listening; // A thread that hangs in a driver is left behind, and knows `wake`.
    listening = (Listening){.examination = examination,
                            .rate = capture->rate,
                            .microphones = {.node = node, .channels = capture->channels}};
    memcpy(listening.name, capture->name, sizeof listening.name);
    listening.pipeline = node_pipeline_create(identity->model, identity->site, identity->node,
                                              capture->rate, capture->channels, &error);
    if (!listening.pipeline) {
        finding_failure(findings, "channels", "correct `array` or `channels` in the site file",
                        "%s", error.message);
        capture->destroy(capture);
        return;
    }
    finding_ok("channels", "%d, with %d microphones", capture->channels, node->mic_count);
    listen_to(&listening, capture);
    node_pipeline_destroy(listening.pipeline);
}
