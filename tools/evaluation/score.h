// Scores tracks against truth, over any number of scenes. docs/evaluation.md defines the metrics.
#pragma once

#include "tools/evaluation/events.h"

typedef struct {
    double gate;      // How near a hit must be. 0 gives 20 degrees or 0.5 m.
    bool interpolate; // Move each track in a line between its steps.
} ScoreOptions;

// Start with {0}.
typedef struct {
    Places places;
    int scenes;
    Numbers errors;
    double seconds, paired_error;
    int64_t frames, frames_counted_right, pairs, switches, quiet_frames, ghost_frames;
    Tally counts, hits, segments;
    int64_t segment_errors;
    EventScore events;
} Score;

// Errors are in degrees or metres, and shares from 0 to 1. NaN where there was nothing to measure.
typedef struct {
    double rms_error, mean_error, median_error, hungarian_error;
    double precision, recall, f1, frame_recall;
    double located_precision, located_recall, located_f1, ghosts;
    double id_switches, id_switches_per_minute;
    double segment_f_score, segment_error_rate, event_f1;
} Metrics;

// Both timelines are finished. Refuses to mix directions and positions.
bool score_add(Score *score, const Timeline *truth, const Timeline *tracks,
               const ScoreOptions *options, Error *error);
Metrics score_metrics(Score *score);
// Frees what the score holds, and makes it empty.
void score_clear(Score *score);
