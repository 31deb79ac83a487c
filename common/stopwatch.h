// Processor time by stage, for `earshot bench`. Unless a stopwatch is attached to the calling
// thread, a lap costs one test.
#pragma once

typedef enum {
    STAGE_INPUT,    // Channels and resampling.
    STAGE_HEALTH,   // Microphone health.
    STAGE_FEATURES, // Spectra or onsets.
    STAGE_MASK,
    STAGE_PAIRS, // Correlations, P and packing; for other families, their whole encoder.
    STAGE_CLASSES,
    STAGE_SUM,   // Unpacking, maps and their sum.
    STAGE_PEAKS, // Search and tracking.
    STAGE_JUDGE, // The judge and the output line; for other families, their whole decoder.
    STAGES
} Stage;

typedef struct {
    double seconds[STAGES];
    double last;
} Stopwatch;

// Laps on this thread go to `stopwatch`, from now. NULL detaches it.
void stopwatch_attach(Stopwatch *stopwatch);
// Books the time since the last lap to `stage`.
void stopwatch_lap(Stage stage);
// The processor time that this thread has used, in seconds.
double stopwatch_now(void);
