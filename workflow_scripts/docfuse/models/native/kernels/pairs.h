/* Winograd's inner product (1968), for processors that add and multiply in separate units.
 *
 * x0 w0 + x1 w1 = (x0 + w1) (x1 + w0) - x0 x1 - w0 w1, and the last two terms are summed only once for a row and once
 * for a column. So two additions replace one multiplication. Half of a tile's columns are computed in this way, which
 * keeps both kinds of unit busy. Rounding stays small if x and w are alike in size, so both are scaled to about 1. */
#pragma once
#include "vectors.h"

#define PAIRED_ROWS 5 /* ten sums, four weights and two inputs fill sixteen registers */

/* AMD's processors have such units. With AVX-512 the gain has not been measured. */
int64_t pairs_pay(void) {
#if LANES == 8 && defined(__SSE4A__)
    return 1;
#else
    return 0;
#endif
}

/* Copy a row, divided by a power of two and padded to `words`, an even multiple of LANES. The copy's vectors lie
 * `apart` vectors apart. Gives the sum of its pairs' products in `found[0]` and the divisor in `found[1]`.
 *
 * Every fourth value changes its sign, in inputs and weights alike. The products of an all-positive row then cancel. */
static void level(const float *restrict x, int64_t size, int64_t words, int64_t apart, float *restrict copy,
                  float found[2]) {
    static const float signs[16] = {1, 1, 1, -1, 1, 1, 1, -1, 1, 1, 1, -1, 1, 1, 1, -1};
    typedef uint64_t twos __attribute__((vector_size(4 * LANES)));
    floats squares[2] = {splat(0), splat(0)}, products[2] = {splat(0), splat(0)};
    for (int64_t i = 0; i < words; i += 2 * LANES)
        UNROLLED for (int j = 0; j < 2; j++) {
            const floats values = load(x + i + j * LANES, size - i - j * LANES, 0);
            squares[j] += values * values;
        }
    union { float value; uint32_t bits; } root = {sqrtf(2 * sum_of(squares[0] + squares[1]) / size)};
    root.value = MAX(1e-18f, MIN(root.value, 1e18f)), root.bits &= 0xff800000;
    const floats factors = *(const floats *)signs * (1 / root.value);
    for (int64_t i = 0; i < words; i += 2 * LANES)
        UNROLLED for (int j = 0; j < 2; j++) {
            const floats values = load(x + i + j * LANES, size - i - j * LANES, 0) * factors;
            *(floats *)(copy + (i + j * LANES) * apart) = values;
            products[j] += values * (floats)((twos)values >> 32); /* an odd lane gets zero */
        }
    found[0] = sum_of(products[0] + products[1]), found[1] = root.value;
}

/* Write the panels of `weight` [outputs, inputs]. `columns` [3, padded outputs] gets each column's divisor and its sum
 * of products after the bias. `room` is [threads, 2 * LANES, words]. */
void pack_pairs(int64_t threads, int64_t inputs, int64_t outputs, int64_t words, const float *weight, float *room,
                float *panels, float *columns) {
    const int64_t wide = 2 * LANES, padded = PARTS(outputs, wide) * wide;
#pragma omp parallel for num_threads(threads)
    for (int64_t start = 0; start < padded; start += wide) {
        float *rows = room + omp_get_thread_num() * wide * words, found[2];
        for (int64_t c = 0; c < wide; c++) {
            level(weight + MIN(start + c, outputs - 1) * inputs, inputs, words, 1, rows + c * words, found);
            columns[padded + start + c] = found[1], columns[2 * padded + start + c] = found[0];
        }
        for (int64_t k = 0; k < words; k++)
            UNROLLED for (int c = 0; c < 2 * LANES; c++) panels[start * words + k * wide + c] = rows[c * words + k];
    }
}

/* Copy one row of inputs into its band [words / LANES, PAIRED_ROWS, LANES] of `bands`. */
INLINE void level_input(const float *x, int64_t inputs, int64_t words, int64_t row, float *bands, float found[2]) {
    const int64_t place = row % PAIRED_ROWS;
    level(x, inputs, words, PAIRED_ROWS, bands + (row - place) * words + place * LANES, found);
}

/* out[r][0] are plain inner products. out[r][1] still hold the row's and the columns' own products.
 * Inlined, it would share the registers with its caller, and they would not suffice.
 * Meanwhile it fetches the weights from `next` on into the cache, `pace` bytes for every LANES inputs. */
static __attribute__((noinline)) void tile_paired(const float *band, const floats *w, int64_t words, const char *next,
                                                  int64_t pace, floats out[][2]) {
    floats sums[PAIRED_ROWS][2];
    UNROLLED for (int r = 0; r < PAIRED_ROWS; r++) sums[r][0] = sums[r][1] = splat(0);
    for (const float *x = band; x < band + PAIRED_ROWS * words; x += PAIRED_ROWS * LANES, next += pace) {
        __builtin_prefetch(next, 0, 2);
        UNROLLED for (int k = 0; k < LANES; k += 2, w += 4) {
            floats left[2] = {w[0], w[2]}, right[2] = {w[1], w[3]};
            UNROLLED for (int j = 0; j < 2; j++) {
                PIN(left[j]);
                PIN(right[j]);
            }
            UNROLLED for (int r = 0; r < PAIRED_ROWS; r++) {
                floats first = splat(x[r * LANES + k]), second = splat(x[r * LANES + k + 1]);
                PIN(first);
                PIN(second);
                ADD_PRODUCT(sums[r][0], first, left[0]);
                ADD_PRODUCT(sums[r][0], second, left[1]);
                ADD_PRODUCT(sums[r][1], first + right[1], second + right[0]);
            }
        }
    }
    UNROLLED for (int r = 0; r < PAIRED_ROWS; r++) out[r][0] = sums[r][0], out[r][1] = sums[r][1];
}
