// An ALSA input that costs a process what a sound card does: a wake-up and a copy for each period.
// A sound server's client, as in virtual_microphone.py, costs several times that. It loops the
// file that PACED_CARD_AUDIO names, as S16_LE of whatever channels and rate are asked for.
#define PIC // ALSA's headers then give a plugin's symbols their versions.
#include <alsa/asoundlib.h>
#include <alsa/pcm_external.h>
#include <sys/mman.h>
#include <sys/timerfd.h>

// Its descriptor is a timer, which stands for the card's interrupt.
typedef struct {
    snd_pcm_ioplug_t io;
    char *audio;
    size_t size, at;
    uint64_t periods;
} Card;

static int start(snd_pcm_ioplug_t *io) {
    struct timespec period = {0, (long)(io->period_size * 1000000000 / io->rate)};
    ((Card *)io)->periods = 0;
    return timerfd_settime(io->poll_fd, 0, &(struct itimerspec){period, period}, NULL);
}

static int stop(snd_pcm_ioplug_t *io) {
    return timerfd_settime(io->poll_fd, 0, &(struct itimerspec){0}, NULL);
}

static int take_interrupt(snd_pcm_ioplug_t *io, struct pollfd *polled, unsigned count,
                          unsigned short *events) {
    (void)count;
    uint64_t periods = 0;
    *events = polled->revents;
    if (*events && read(io->poll_fd, &periods, sizeof periods) > 0)
        ((Card *)io)->periods += periods;
    return 0;
}

static snd_pcm_sframes_t pointer(snd_pcm_ioplug_t *io) {
    uint64_t frames = ((Card *)io)->periods * io->period_size;
    return frames - io->appl_ptr > io->buffer_size ? -EPIPE : (snd_pcm_sframes_t)frames;
}

static snd_pcm_sframes_t transfer(snd_pcm_ioplug_t *io, const snd_pcm_channel_area_t *areas,
                                  snd_pcm_uframes_t offset, snd_pcm_uframes_t frames) {
    Card *card = (Card *)io;
    size_t frame_size = sizeof(int16_t) * io->channels, size = frames * frame_size;
    if (card->at + size > card->size)
        card->at = 0;
    memcpy((char *)areas->addr + offset * frame_size, card->audio + card->at, size);
    card->at += size;
    return (snd_pcm_sframes_t)frames;
}

static int release(snd_pcm_ioplug_t *io) {
    Card *card = (Card *)io;
    close(io->poll_fd);
    munmap(card->audio, card->size);
    free(card);
    return 0;
}

static void offer_formats(snd_pcm_ioplug_t *io) {
    snd_pcm_ioplug_set_param_list(io, SND_PCM_IOPLUG_HW_ACCESS, 1,
                                  (unsigned[]){SND_PCM_ACCESS_RW_INTERLEAVED});
    snd_pcm_ioplug_set_param_list(io, SND_PCM_IOPLUG_HW_FORMAT, 1,
                                  (unsigned[]){SND_PCM_FORMAT_S16_LE});
    snd_pcm_ioplug_set_param_minmax(io, SND_PCM_IOPLUG_HW_CHANNELS, 1, 32);
    snd_pcm_ioplug_set_param_minmax(io, SND_PCM_IOPLUG_HW_RATE, 16000, 48000);
    snd_pcm_ioplug_set_param_minmax(io, SND_PCM_IOPLUG_HW_PERIOD_BYTES, 512, 131072);
    snd_pcm_ioplug_set_param_minmax(io, SND_PCM_IOPLUG_HW_PERIODS, 2, 32);
}

SND_PCM_PLUGIN_DEFINE_FUNC(paced_card);
SND_PCM_PLUGIN_DEFINE_FUNC(paced_card) {
    static const snd_pcm_ioplug_callback_t callbacks = {.start = start,
                                                        .stop = stop,
                                                        .pointer = pointer,
                                                        .transfer = transfer,
                                                        .poll_revents = take_interrupt,
                                                        .close = release};
    (void)root, (void)conf;
    const char *path = getenv("PACED_CARD_AUDIO");
    int file = path && stream == SND_PCM_STREAM_CAPTURE ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0)
        return -ENODEV;
    Card *card = calloc(1, sizeof *card);
    card->size = (size_t)lseek(file, 0, SEEK_END);
    card->audio = mmap(NULL, card->size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    card->io = (snd_pcm_ioplug_t){.version = SND_PCM_IOPLUG_VERSION,
                                  .name = "paced card",
                                  .flags = SND_PCM_IOPLUG_FLAG_BOUNDARY_WA,
                                  .poll_fd = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK),
                                  .poll_events = POLLIN,
                                  .callback = &callbacks};
    int failure = snd_pcm_ioplug_create(&card->io, name, stream, mode);
    if (failure < 0) {
        release(&card->io);
        return failure;
    }
    offer_formats(&card->io);
    *pcmp = card->io.pcm;
    return 0;
}

SND_PCM_PLUGIN_SYMBOL(paced_card)
