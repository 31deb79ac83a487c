// A random array in a random room, and what it records of the sounds that are played there.
#pragma once

#include "common/site.h"
#include "tools/simulator/room.h"
#include "tools/teaching/variation.h"

enum { MAX_PLAYS = 24 };

typedef struct {
    Cue cue;
    int start;    // In samples.
    int span;     // The cue, and time for the room to fall silent.
    Vec3 path[2]; // Over `span`.
} Play;

typedef struct {
    SiteNode node; // Not turned.
    Room room;
    double rt60;
    int samples;
    float *audio; // A row of `samples` for each microphone.
    Play plays[MAX_PLAYS];
    int play_count;
    double power; // The sum of the plays' direct powers at the array.
    Renderer *renderer;
} Venue;

void venue_init(Venue *venue, int samples, Random *random);
void venue_release(Venue *venue);

// Takes over the cue, which must end within the recording, and plays it at a random place.
void venue_play(Venue *venue, Cue cue, int start, Random *random);
// After the last play: noise, and the microphones' uneven gains.
void venue_finish(Venue *venue, Random *random);

// From the array, at a time in samples.
Vec3 venue_direction(const Venue *venue, const Play *play, int time);
