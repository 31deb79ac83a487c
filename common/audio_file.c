#include "common/audio_file.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <pthread.h>
#include <sndfile.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/memory.h"
#include "common/resampler.h"
#include "common/samples.h"

enum { CLIP_BLOCK = 4096 };

struct AudioFile {
    SNDFILE *sound;
    SF_INFO info;
    char *path;
    int64_t promised; // Frames by the header, or 0 if it does not say.
    int64_t position;
};

// libsndfile keeps the reason for a failed open in a global.
static pthread_mutex_t opening = PTHREAD_MUTEX_INITIALIZER;

// Takes the descriptor over.
static SNDFILE *open_sound(int descriptor, int mode, SF_INFO *info, Error *error) {
    pthread_mutex_lock(&opening);
    SNDFILE *sound = sf_open_fd(descriptor, mode, info, SF_TRUE);
    if (!sound)
        error_set(error, "%s", sf_strerror(NULL));
    pthread_mutex_unlock(&opening);
    return sound;
}

static bool open_for_reading(AudioFile *file, Error *error) {
    int descriptor = strcmp(file->path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                                  : open(file->path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return error_set(error, "cannot open it: %s", strerror(errno));
    struct stat status = {0};
    fstat(descriptor, &status);
    if (S_ISDIR(status.st_mode) || (S_ISREG(status.st_mode) && status.st_size == 0)) {
        close(descriptor);
        return error_set(error, S_ISDIR(status.st_mode) ? "it is a folder, not an audio file"
                                                        : "the file is empty");
    }
    file->sound = open_sound(descriptor, SFM_READ, &file->info, error);
    return file->sound || error_prefix(error, "not an audio file, or its header is cut off");
}

// The size that a chunk declares, and its first bytes if `head` is given. 0 without the chunk.
static uint32_t read_chunk(SNDFILE *sound, const char *id, void *head, unsigned head_size) {
    SF_CHUNK_INFO chunk = {.id_size = 4};
    memcpy(chunk.id, id, 4);
    SF_CHUNK_ITERATOR *found = sf_get_chunk_iterator(sound, &chunk);
    if (!found || sf_get_chunk_size(found, &chunk) != SF_ERR_NO_ERROR)
        return 0;
    uint32_t size = chunk.datalen;
    chunk.data = head;
    chunk.datalen = head_size;
    if (head)
        sf_get_chunk_data(found, &chunk);
    return size;
}

// What arecord, sox, GStreamer and ffmpeg write when they cannot go back to fill in the size.
static bool is_placeholder(uint32_t size) {
    return (size >= 0x7fff0000 && size <= 0x80000000) || size >= 0xffff0000 ||
           (size >= 0x7effff00 && size <= 0x7f000008);
}

// libsndfile shortens its frame count to what is there without a word, so ask the header itself.
static int64_t promised_frames(const AudioFile *file) {
    const SF_INFO *info = &file->info;
    int container = info->format & SF_FORMAT_TYPEMASK, byte_rate = sf_current_byterate(file->sound);
    uint64_t bytes = 0;
    if (container == SF_FORMAT_WAV || container == SF_FORMAT_WAVEX) {
        bytes = read_chunk(file->sound, "data", NULL, 0);
    } else if (container == SF_FORMAT_AIFF && info->seekable) {
        uint32_t offset = 0, size = read_chunk(file->sound, "SSND", &offset, sizeof offset);
        uint64_t before = 8 + (uint64_t)be32toh(offset);
        bytes = size > before ? size - before : 0;
    } else if (container == SF_FORMAT_RF64 && info->seekable) {
        uint64_t sizes[2] = {0};
        read_chunk(file->sound, "ds64", sizes, sizeof sizes);
        bytes = le64toh(sizes[1]) & INT64_MAX;
    } else {
        return container == SF_FORMAT_FLAC && info->frames != SF_COUNT_MAX ? info->frames : 0;
    }
    bool whole_frames = byte_rate > 0 && byte_rate % info->samplerate == 0;
    if (!whole_frames || (container != SF_FORMAT_RF64 && is_placeholder((uint32_t)bytes)))
        return 0;
    return (int64_t)bytes / (byte_rate / info->samplerate);
}

static bool refuse_cut_off(const AudioFile *file, int64_t frames, Error *error) {
    double rate = file->info.samplerate;
    return error_set(error,
                     "the file is cut off: it holds %.3f s of the %.3f s that its header states",
                     (double)frames / rate, (double)file->promised / rate);
}

static bool check_length(AudioFile *file, Error *error) {
    file->promised = promised_frames(file);
    if (file->promised > file->info.frames)
        return refuse_cut_off(file, file->info.frames, error);
    if (file->info.frames == 0)
        return error_set(error, "its header states no audio: was the recording closed properly?");
    bool flac = (file->info.format & SF_FORMAT_TYPEMASK) == SF_FORMAT_FLAC;
    if (flac && file->promised && file->info.seekable &&
        (sf_seek(file->sound, file->promised - 1, SEEK_SET) < 0 ||
         sf_seek(file->sound, 0, SEEK_SET) < 0))
        return error_set(error,
                         "the file is cut off or damaged: it does not reach the %.3f s that its "
                         "header states",
                         (double)file->promised / file->info.samplerate);
    return true;
}

AudioFile *audio_file_open(const char *path, AudioFormat *format, Error *error) {
    AudioFile *file = NEW(AudioFile, 1);
    file->path = memory_copy_string(path);
    if (!open_for_reading(file, error) || !resampler_check_rate(file->info.samplerate, error) ||
        !check_length(file, error)) {
        error_prefix(error, "%s", path);
        audio_file_close(file);
        return NULL;
    }
    bool counted = file->info.seekable && file->info.frames != SF_COUNT_MAX;
    *format = (AudioFormat){file->info.samplerate, file->info.channels,
                            counted ? file->info.frames : file->promised};
    return file;
}

static bool check_samples(const AudioFile *file, const float *frames, int count, Error *error) {
    int coding = file->info.format & SF_FORMAT_SUBMASK, channels = file->info.channels;
    if (coding >= SF_FORMAT_PCM_S8 && coding <= SF_FORMAT_PCM_U8)
        return true;
    int wild = SIMD_CALL(samples_find_wild)(frames, count * channels, MAX_SAMPLE);
    if (wild < 0)
        return true;
    int64_t frame = file->position + wild / channels;
    const char *kind = isnan(frames[wild])   ? "NaN (not a number)"
                       : isinf(frames[wild]) ? "infinite"
                                             : "more than 100 dB over full scale";
    return error_set(error, "a sample of channel %d at %.3f s is %s", wild % channels,
                     (double)frame / file->info.samplerate, kind);
}

static bool check_read(const AudioFile *file, int got, int wanted, Error *error) {
    int64_t end = file->position + got;
    if (sf_error(file->sound) != SF_ERR_NO_ERROR)
        return error_set(error, "the file is damaged or cut off near %.3f s: %s",
                         (double)end / file->info.samplerate, sf_strerror(file->sound));
    if (got < wanted && end < file->promised)
        return refuse_cut_off(file, end, error);
    return end > 0 || wanted == 0 || error_set(error, "it holds no audio");
}

int audio_file_read(AudioFile *file, float *frames, int count, Error *error) {
    int got = (int)sf_readf_float(file->sound, frames, count);
    if (!check_read(file, got, count, error) || !check_samples(file, frames, got, error)) {
        error_prefix(error, "%s", file->path);
        return -1;
    }
    file->position += got;
    return got;
}

void audio_file_close(AudioFile *file) {
    if (!file)
        return;
    if (file->sound)
        sf_close(file->sound);
    free(file->path);
    free(file);
}

bool audio_header_parse(const void *header, int size, AudioFormat *format, const char **coding,
                        Error *error) {
    static const char *const CODINGS[] = {[SF_FORMAT_PCM_16] = "S16_LE",
                                          [SF_FORMAT_PCM_24] = "S24_3LE",
                                          [SF_FORMAT_PCM_32] = "S32_LE",
                                          [SF_FORMAT_PCM_U8] = "U8",
                                          [SF_FORMAT_FLOAT] = "FLOAT_LE"};
    int descriptor = memfd_create("header", MFD_CLOEXEC);
    if (pwrite(descriptor, header, (size_t)size, 0) != size) {
        error_set(error, "cannot hold the WAV header: %s", strerror(errno));
        close(descriptor);
        return false;
    }
    SF_INFO info = {0};
    SNDFILE *sound = open_sound(descriptor, SFM_READ, &info, error);
    if (!sound)
        return error_prefix(error, "bad WAV header");
    sf_close(sound);
    int kind = info.format & SF_FORMAT_SUBMASK;
    *format = (AudioFormat){info.samplerate, info.channels, 0};
    *coding = kind <= SF_FORMAT_FLOAT ? CODINGS[kind] : NULL;
    return *coding || error_set(error, "the WAV stream is neither PCM nor 32-bit float");
}

// The header's length is not trusted with an allocation: the clip grows as it is read.
static float *read_mono(AudioFile *file, int *count, Error *error) {
    enum { MAX_CLIP = 1 << 28 };
    int channels = file->info.channels, capacity = CLIP_BLOCK, got;
    float *block = NEW(float, CLIP_BLOCK *channels), *clip = NEW(float, capacity);
    *count = 0;
    while ((got = audio_file_read(file, block, CLIP_BLOCK, error)) > 0) {
        if (*count + got > MAX_CLIP) {
            error_set(error, "%s: a clip may have at most %d frames", file->path, MAX_CLIP);
            break;
        }
        if (*count + got > capacity) {
            capacity *= 2;
            clip = memory_resize(clip, (size_t)capacity, sizeof *clip);
        }
        for (int i = 0; i < got; i++) {
            float sum = 0;
            for (int channel = 0; channel < channels; channel++)
                sum += block[i * channels + channel];
            clip[(*count)++] = sum / (float)channels;
        }
    }
    free(block);
    if (got == 0)
        return clip;
    free(clip);
    return NULL;
}

float *audio_file_load_mono(const char *path, int rate, int64_t *count, Error *error) {
    AudioFormat format;
    AudioFile *file = audio_file_open(path, &format, error);
    if (!file)
        return NULL;
    int length = 0;
    float *clip = read_mono(file, &length, error);
    audio_file_close(file);
    *count = length;
    if (!clip || format.rate == rate)
        return clip;
    float *resampled = resampler_run_whole(clip, length, format.rate, rate, count, error);
    free(clip);
    return resampled;
}

static bool write_file(const char *path, const AudioFormat *format, const float *frames,
                       Error *error) {
    const char *ending = strrchr(path, '.');
    bool flac = ending && strcasecmp(ending, ".flac") == 0;
    if (!flac && !(ending && strcasecmp(ending, ".wav") == 0))
        return error_set(error, "the name must end in .wav or .flac");
    if (flac && format->channels > 8)
        return error_set(error, "FLAC holds at most 8 channels, not %d", format->channels);
    bool large = format->frames * format->channels > INT32_MAX - 4096;
    int container = flac ? SF_FORMAT_FLAC : large ? SF_FORMAT_RF64 : SF_FORMAT_WAV;
    SF_INFO info = {.samplerate = format->rate,
                    .channels = format->channels,
                    .format = container | SF_FORMAT_PCM_16};
    int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return error_set(error, "%s", strerror(errno));
    SNDFILE *sound = open_sound(descriptor, SFM_WRITE, &info, error);
    if (!sound)
        return false;
    sf_command(sound, SFC_SET_CLIPPING, NULL, SF_TRUE);
    bool written = sf_writef_float(sound, frames, format->frames) == format->frames ||
                   error_set(error, "%s", sf_strerror(sound));
    int closed = sf_close(sound);
    return written && (closed == 0 || error_set(error, "%s", sf_error_number(closed)));
}

bool audio_file_save(const char *path, const AudioFormat *format, const float *frames,
                     Error *error) {
    return write_file(path, format, frames, error) || error_prefix(error, "%s: cannot write", path);
}
