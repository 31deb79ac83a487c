// Arrays that grow.
#pragma once

#include <stddef.h>

// Makes room for one more item after `count`, in an array that only this function has sized.
void *array_extend(void *items, size_t count, size_t size);
// qsort, for arrays that may be NULL when empty.
void array_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

// Start with {0}, and free `values`.
typedef struct {
    double *values;
    size_t count;
} Numbers;

void numbers_add(Numbers *numbers, double value);
void numbers_sort(Numbers *numbers);
// These give NaN for no numbers. The median sorts them.
double numbers_median(Numbers *numbers);
double numbers_mean(const Numbers *numbers);
double numbers_rms(const Numbers *numbers);
