#include "tools/demo/view.h"

#include <langinfo.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "common/memory.h"
#include "tools/demo/map.h"

enum { LEAST_COLUMNS = 56, LEAST_ROWS = 16, TEXT_ROWS = 8, BARS = 40 };
#define TALLEST_BAR 0.4 // Metres.

typedef struct {
    double squares; // Of the errors where the talker spoke and was found.
    int found, spoken;
} Tally;

struct View {
    const Walk *walk;
    bool live; // It draws the map.
    Style style;
    Map trails;
    int drawn; // Lines that the next picture replaces.
    int next_second;
    Tally total, bars[BARS];
};

static bool locale_is_unicode(void) {
    locale_t locale = newlocale(LC_CTYPE_MASK, "", (locale_t)0);
    if (!locale)
        return false;
    bool unicode = strcmp(nl_langinfo_l(CODESET, locale), "UTF-8") == 0;
    freelocale(locale);
    return unicode;
}

View *view_create(const Walk *walk) {
    View *view = NEW(View, 1);
    view->walk = walk;
    struct winsize size = {0};
    const char *terminal = getenv("TERM"), *plain = getenv("NO_COLOR");
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col == 0)
        size = (struct winsize){.ws_row = 24, .ws_col = 80}; // As on a serial line.
    view->live = size.ws_col >= LEAST_COLUMNS && size.ws_row >= LEAST_ROWS &&
                 !(terminal && strcmp(terminal, "dumb") == 0);
    view->style = (Style){locale_is_unicode(), !(plain && *plain)};
    if (view->live) {
        map_initialise(&view->trails, walk->site, size.ws_col - 3, size.ws_row - TEXT_ROWS);
        fputs("\033[?25l", stdout);
    } else {
        puts(" time   talker (m)        Earshot (m)       error (m)");
    }
    return view;
}

void view_destroy(View *view) {
    if (view && view->live)
        fputs("\033[?25h", stdout);
    fflush(stdout);
    free(view);
}

static double error_of(const Moment *moment) {
    return vec3_distance(moment->talker, moment->estimate);
}

static void tally_add(Tally *tally, const Moment *moment) {
    tally->spoken += moment->speaking;
    if (moment->speaking && moment->found) {
        tally->found++;
        tally->squares += error_of(moment) * error_of(moment);
    }
}

static double tally_rms(const Tally *tally) {
    return sqrt(tally->squares / tally->found);
}

static void print_row(const Moment *moment) {
    Vec3 talker = moment->talker, estimate = moment->estimate;
    printf("%5.1f   %.2f %.2f %.2f", moment->time, talker.x, talker.y, talker.z);
    if (moment->found)
        printf("    %.2f %.2f %.2f    %.2f\n", estimate.x, estimate.y, estimate.z,
               error_of(moment));
    else
        puts(moment->speaking ? "    not found" : "    (a pause)");
}

static void print_bars(const View *view, FILE *out) {
    static const char *const BLOCKS[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char *const LETTERS[] = {"_", ".", ",", "-", "=", "+", "*", "#"};
    fputs(" error ", out);
    for (const Tally *bar = view->bars; bar < view->bars + BARS; bar++) {
        int height = bar->found ? (int)fmin(tally_rms(bar) / TALLEST_BAR * 8, 7) : 0;
        const char *mark = (view->style.unicode ? BLOCKS : LETTERS)[height];
        ink_print(INK_TRACK, bar->found ? mark : " ", view->style, out);
    }
    fprintf(out, " 0-%.1f m\n", TALLEST_BAR);
}

static void print_legend(const View *view, const Moment *moment, FILE *out) {
    const char *names[INKS] = {[INK_TRUTH] = "true path",
                               [INK_TRACK] = "track",
                               [INK_NODE] = "node",
                               [INK_TALKER] = "talker",
                               [INK_ESTIMATE] = "Earshot"};
    for (int ink = INKS - 1; ink > INK_NONE; ink--) {
        fputc(' ', out);
        ink_print(ink, NULL, view->style, out);
        fprintf(out, " %s ", names[ink]);
    }
    fprintf(out, "\n %4.1f of %g s   %-8s", moment->time, view->walk->recipe.seconds,
            moment->speaking ? "speaking" : "pause");
    if (view->total.found)
        fprintf(out, "   RMS error %.2f m", tally_rms(&view->total));
    if (moment->found)
        fprintf(out, ", now %.2f", error_of(moment));
    fputs("\033[K\n", out);
}

// Composed first and written at once, so that it does not flicker.
static void draw(View *view, const Moment *moment) {
    map_mark(&view->trails, moment->talker, INK_TRUTH);
    if (moment->found)
        map_mark(&view->trails, moment->estimate, INK_TRACK);
    Map map = view->trails;
    map_mark(&map, moment->talker, INK_TALKER);
    if (moment->found)
        map_mark(&map, moment->estimate, INK_ESTIMATE);
    char *picture = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&picture, &size);
    if (!out)
        return;
    if (view->drawn)
        fprintf(out, "\r\033[%dA", view->drawn);
    map_print(&map, view->style, out);
    print_legend(view, moment, out);
    print_bars(view, out);
    fclose(out);
    fwrite(picture, 1, size, stdout);
    free(picture);
    view->drawn = map.rows + 5;
}

bool view_show(View *view, const Moment *moment) {
    int bar = (int)(moment->time / view->walk->recipe.seconds * BARS);
    tally_add(&view->total, moment);
    tally_add(&view->bars[bar < BARS ? bar : BARS - 1], moment);
    if (view->live) {
        draw(view, moment);
    } else if ((int)moment->time + 1 != view->next_second) {
        print_row(moment);
        view->next_second = (int)moment->time + 1;
    }
    return fflush(stdout) == 0;
}

bool view_summarise(const View *view) {
    const Tally *total = &view->total;
    if (total->found)
        printf("Found the talker in %.0f%% of the speech, with an RMS error of %.2f m.\n",
               100.0 * total->found / total->spoken, tally_rms(total));
    return total->found > 0;
}
