#include "tools/evaluation/numbers.h"

#include <math.h>
#include <stdlib.h>

#include "common/memory.h"

void *array_extend(void *items, size_t count, size_t size) {
    // The capacity is the next power of two, so it need not be stored.
    return count & (count - 1) ? items : memory_resize(items, count ? 2 * count : 1, size);
}

void array_sort(void *items, size_t count, size_t size,
                int (*compare)(const void *, const void *)) {
    if (count)
        qsort(items, count, size, compare);
}

void numbers_add(Numbers *numbers, double value) {
    numbers->values = array_extend(numbers->values, numbers->count, sizeof value);
    numbers->values[numbers->count++] = value;
}

static int compare_numbers(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

void numbers_sort(Numbers *numbers) {
    array_sort(numbers->values, numbers->count, sizeof(double), compare_numbers);
}

double numbers_median(Numbers *numbers) {
    size_t count = numbers->count;
    numbers_sort(numbers);
    return count ? (numbers->values[(count - 1) / 2] + numbers->values[count / 2]) / 2 : NAN;
}

double numbers_mean(const Numbers *numbers) {
    double sum = 0;
    for (size_t i = 0; i < numbers->count; i++)
        sum += numbers->values[i];
    return numbers->count ? sum / (double)numbers->count : NAN;
}

double numbers_rms(const Numbers *numbers) {
    double sum = 0;
    for (size_t i = 0; i < numbers->count; i++)
        sum += numbers->values[i] * numbers->values[i];
    return numbers->count ? sqrt(sum / (double)numbers->count) : NAN;
}
