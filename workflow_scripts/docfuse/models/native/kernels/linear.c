/* y = x W^T + bias, then a ReLU or a residual, with prepacked fp32 or int8 weights. See linear.py for the packing.
 *
 * Every output is summed in one fixed order, so a row's result does not depend on its batch or on the threads. */
#include "pairs.h"
#include "vectors.h"

#define ROWS 6             /* a tile of ROWS x COLUMNS sums stays in registers */
#define COLUMNS (2 * LANES)
#define RUN 8              /* words of int8 inputs whose products are summed in 16 bits */
#define LEVELS 127         /* the largest level of an int8 input; the smallest is 0 */
#define BLOCK (128 * 1024) /* bytes of weights that stay in the second-level cache */

enum { FP32, INT8, PAIRED }; /* the kinds of product, as in linear.py */
#define HEIGHT(kind) ((kind) == PAIRED ? PAIRED_ROWS : ROWS)

/* A word is one fp32 value or four int8 values. */
INLINE void tile_fp32(const void *x[ROWS], const void *panel, int64_t words, floats sums[ROWS][2]) {
    const floats *w = panel;
    UNROLLED for (int r = 0; r < ROWS; r++) sums[r][0] = sums[r][1] = splat(0);
    _Pragma("GCC unroll 2") for (int64_t k = 0; k < words; k++, w += 2) {
        floats left = w[0], right = w[1];
        UNROLLED for (int r = 0; r < ROWS; r++) {
            floats input = splat(((const float *)x[r])[k]);
            PIN(input);
            sums[r][0] = add_product(sums[r][0], input, left);
            sums[r][1] = add_product(sums[r][1], input, right);
            PIN(sums[r][0]);
            PIN(sums[r][1]);
        }
    }
}

INLINE void tile_int8(const void *x[ROWS], const void *panel, int64_t words, floats sums[ROWS][2]) {
    ints totals[ROWS][2];
    UNROLLED for (int r = 0; r < ROWS; r++) totals[r][0] = totals[r][1] = (ints){0};
#if LANES == 16
    const __m512i *w = panel;
    for (int64_t k = 0; k < words; k++, w += 2)
        UNROLLED for (int r = 0; r < ROWS; r++)
            UNROLLED for (int c = 0; c < 2; c++) {
                __m512i input = _mm512_set1_epi32(((const int32_t *)x[r])[k]);
                totals[r][c] = (ints)_mm512_dpbusd_epi32((__m512i)totals[r][c], input, w[c]);
            }
#elif LANES == 8
    /* Widening to 32 bits costs as much as multiplying, so it is done once a run. The weights are scaled to fit. */
    const __m256i *w = panel;
    for (int64_t start = 0; start < words; start += RUN) {
        __m256i run[ROWS][2];
        UNROLLED for (int k = 0; k < RUN; k++, w += 2)
            UNROLLED for (int r = 0; r < ROWS; r++)
                UNROLLED for (int c = 0; c < 2; c++) {
                    __m256i input = _mm256_set1_epi32(((const int32_t *)x[r])[start + k]);
                    __m256i products = _mm256_maddubs_epi16(input, w[c]);
                    run[r][c] = k ? _mm256_add_epi16(run[r][c], products) : products;
                    PIN(run[r][c]);
                }
        UNROLLED for (int r = 0; r < ROWS; r++)
            UNROLLED for (int c = 0; c < 2; c++)
                *(volatile ints *)&totals[r][c] += (ints)_mm256_madd_epi16(run[r][c], _mm256_set1_epi16(1));
    }
#else
    const int8_t *w = panel;
    for (int64_t k = 0; k < words; k++, w += 4 * COLUMNS)
        for (int r = 0; r < ROWS; r++)
            for (int i = 0; i < 4 * COLUMNS; i++)
                totals[r][i / 4 / LANES][i / 4 % LANES] += ((const uint8_t *)x[r])[4 * k + i % 4] * w[i];
#endif
    UNROLLED for (int r = 0; r < ROWS; r++)
        UNROLLED for (int c = 0; c < 2; c++) sums[r][c] = __builtin_convertvector(totals[r][c], floats);
}

/* Quantise a row, so that x is about range[0] + range[1] * levels. If x is not finite, neither is the step range[1]. */
static void quantise(const float *restrict x, int64_t size, uint8_t *restrict levels, float range[2]) {
    floats high = splat(x[0]), low = -high, check = splat(0);
    for (int64_t i = 0; i < size; i += LANES) {
        floats values = load(x + i, size - i, x[0]);
        high = larger(high, values), low = larger(low, -values), check += 0 * values;
    }
    float least = -largest_of(low), step = (largest_of(high) - least) / LEVELS, inverse = step > 1e-30f ? 1 / step : 0;
    for (int64_t i = 0; i < size; i++) levels[i] = (int32_t)((x[i] - least) * inverse + 0.5f);
    range[0] = least, range[1] = step + sum_of(check);
}

typedef struct {
    int64_t kind, rows, outputs, words, relu;
    const char *x, *weights;
    const float *columns; /* [3, padded outputs]: the bias, and unless plain fp32 each column's step and sum */
    const float *ranges, *residual;
    float *y;
} Product;

INLINE void finish(const Product p, int kind, int64_t row, int64_t column, int64_t rows, int64_t columns,
                   floats sums[ROWS][2]) {
    const int64_t padded = PARTS(p.outputs, COLUMNS) * 2, height = HEIGHT(kind);
    const floats *bias = (const floats *)(p.columns + column), *steps = bias + padded, *weights = steps + padded;
    UNROLLED for (int r = 0; r < height; r++) {
        if (r >= rows) break;
        const float *range = kind == FP32 ? NULL : p.ranges + 2 * (row + r);
        UNROLLED for (int c = 0; c < 2; c++) {
            const int64_t place = (row + r) * p.outputs + column + c * LANES, left = columns - c * LANES;
            floats y = sums[r][c];
            if (kind == INT8) y = add_product(weights[c] * range[0], y, steps[c] * range[1]);
            if (kind == PAIRED && c) y = y - weights[c] - range[0];
            if (kind == PAIRED) y *= steps[c] * range[1];
            PIN(y); /* whole tiles and those at the edges round alike */
            y += bias[c];
            if (p.relu) y = larger(splat(0), y);
            if (p.residual) y += load(p.residual + place, left, 0);
            store(p.y + place, left, y);
        }
    }
}

static __attribute__((noinline)) void finish_edge(const Product *p, int64_t row, int64_t column, floats sums[ROWS][2]) {
    finish(*p, p->kind, row, column, p->rows - row, p->outputs - column, sums);
}

/* Compute the tiles of one band of rows that lie between two columns. */
INLINE void strip(const Product *p, int kind, int64_t row, int64_t start, int64_t end) {
    const int64_t height = HEIGHT(kind);
    const void *x[ROWS];
    UNROLLED for (int r = 0; r < height; r++) x[r] = p->x + MIN(row + r, p->rows - 1) * p->words * 4;
    /* Each paired tile fetches its share of the next block of weights as it goes. */
    const int64_t pace = MIN(64, PARTS(LANES * COLUMNS * 4, PARTS(p->rows, PAIRED_ROWS)));
    const int64_t share = pace * (p->words / LANES);
    const char *next = p->weights + end * p->words * 4 + row / PAIRED_ROWS * PARTS(end - start, COLUMNS) * share;
    for (int64_t column = start; column < end; column += COLUMNS, next += share) {
        floats sums[ROWS][2], edge[ROWS][2];
        const void *panel = p->weights + column * p->words * 4;
        if (kind == INT8) tile_int8(x, panel, p->words, sums);
        else if (kind == PAIRED) tile_paired(x[0], panel, p->words, next, pace, sums);
        else tile_fp32(x, panel, p->words, sums);
        if (row + height <= p->rows && column + COLUMNS <= p->outputs) {
            finish(*p, kind, row, column, ROWS, COLUMNS, sums);
        } else {
            UNROLLED for (int r = 0; r < height; r++) edge[r][0] = sums[r][0], edge[r][1] = sums[r][1];
            finish_edge(p, row, column, edge);
        }
    }
}

static __attribute__((noinline)) void strip_fp32(const Product *p, int64_t row, int64_t start, int64_t end) {
    strip(p, FP32, row, start, end);
}

static __attribute__((noinline)) void strip_int8(const Product *p, int64_t row, int64_t start, int64_t end) {
    strip(p, INT8, row, start, end);
}

static __attribute__((noinline)) void strip_paired(const Product *p, int64_t row, int64_t start, int64_t end) {
    strip(p, PAIRED, row, start, end);
}

/* Each block of weights is read from memory once, and meets all rows while it is in the cache. */
static void multiply(const Product *p) {
    void (*const strips[])(const Product *, int64_t, int64_t, int64_t) = {strip_fp32, strip_int8, strip_paired};
    const int64_t threads = omp_get_num_threads(), bytes = p->words * 4, tiles = PARTS(p->rows, HEIGHT(p->kind));
    const int64_t panels = PARTS(p->outputs, COLUMNS), shared_out = PARTS(panels, PARTS(4 * threads, tiles));
    const int64_t wide = COLUMNS * MAX(1, MIN(BLOCK / (bytes * COLUMNS), shared_out));
    const int64_t ahead = PARTS(wide * bytes / 64, tiles) * 64, all = panels * COLUMNS * bytes;
#pragma omp for collapse(2) schedule(guided) nowait
    for (int64_t start = 0; start < p->outputs; start += wide)
        for (int64_t tile = 0; tile < tiles; tile++) {
            const int64_t next = (start + wide) * bytes + tile * ahead; /* the next block arrives meanwhile */
            for (int64_t at = next; p->kind != PAIRED && at < MIN(next + MIN(ahead, 8192), all); at += 64)
                __builtin_prefetch(p->weights + at, 0, 2);
            strips[p->kind](p, tile * HEIGHT(p->kind), start, MIN(start + wide, p->outputs));
        }
}

/* `levels` [rows + ROWS, words] and `ranges` [rows + ROWS, 2] are room for the prepared inputs. */
void linear(int64_t threads, int64_t rows, int64_t inputs, int64_t outputs, int64_t words, int64_t kind, int64_t relu,
            const float *x, const char *weights, const float *columns, const float *residual, float *levels,
            float *ranges, float *y) {
    const char *input = levels ? (const char *)levels : (const char *)x;
    const Product p = {kind, rows, outputs, words, relu, input, weights, columns, ranges, residual, y};
    const int64_t padded = kind == PAIRED ? PARTS(rows, PAIRED_ROWS) * PAIRED_ROWS : rows;
    if (rows == 0) return;
#pragma omp parallel num_threads(threads) if (rows * words * outputs > 1 << 17)
    {
        if (levels) {
#pragma omp for
            for (int64_t row = 0; row < padded; row++) {
                const float *values = x + MIN(row, rows - 1) * inputs;
                if (kind == INT8) quantise(values, inputs, (uint8_t *)(levels + row * words), ranges + 2 * row);
                else level_input(values, inputs, words, row, levels, ranges + 2 * row);
            }
        }
        multiply(&p);
    }
}

/* Without a bias this is RMS normalisation, which does not centre its input. */
void layer_norm(int64_t threads, int64_t rows, int64_t width, const float *x, const float *weight, const float *bias,
                const float *epsilon, float *y) {
#pragma omp parallel for num_threads(threads) if (rows * width > 1 << 14)
    for (int64_t row = 0; row < rows; row++) {
        const float *values = x + row * width;
        floats sum = splat(0), squares = splat(0);
        for (int64_t i = 0; bias && i < width; i += LANES) sum += load(values + i, width - i, 0);
        const float mean = sum_of(sum) / width;
        for (int64_t i = 0; i < width; i += LANES) {
            floats centred = load(values + i, width - i, mean) - mean;
            squares += centred * centred;
        }
        const float inverse = 1 / sqrtf(sum_of(squares) / width + *epsilon);
        for (int64_t i = 0; i < width; i += LANES) {
            floats scaled = (load(values + i, width - i, 0) - mean) * inverse * load(weight + i, width - i, 0);
            if (bias) scaled += load(bias + i, width - i, 0);
            store(y + row * width + i, width - i, scaled);
        }
    }
}
