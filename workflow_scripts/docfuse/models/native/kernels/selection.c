/* Fusing, normalising and choosing a beam's best extensions, one hypothesis at a time while its scores are in the
 * cache. The scores of all hypotheses are never stored. See selection.py for the shapes. */
#include "vectors.h"

#define TERMS 3
#define MOST_RUNGS 11
#define LINE 16 /* floats in a cache line */

typedef struct {
    int64_t terms, size; /* how many arrays of logits are mixed; the vocabulary's size */
    const float *logits[TERMS];
    const float *outside; /* minus infinity for what stays out of the normaliser, and for the padding */
} Row;

INLINE float mix_terms(const Row *row, int terms, const float *scales, floats *mixed) {
    const Row r = *row;
    const float scale[TERMS] = {scales[0], terms > 1 ? scales[1] : 0, terms > 2 ? scales[2] : 0};
    floats most = splat(-INFINITY);
    for (int64_t i = 0; i < r.size; i += LANES) {
        floats sum = *(const floats *)(r.outside + i);
        UNROLLED for (int t = 0; t < terms; t++) sum += scale[t] * load(r.logits[t] + i, r.size - i, 0);
        most = larger(most, mixed[i / LANES] = sum);
    }
    return largest_of(most);
}

/* Equation 1's numerator, as a logarithm; gives its largest value. */
static float mix(const Row *row, const float *scales, floats *mixed) {
    if (row->terms == 1) return mix_terms(row, 1, scales, mixed);
    return row->terms == 2 ? mix_terms(row, 2, scales, mixed) : mix_terms(row, 3, scales, mixed);
}

/* Equation 1's denominator, as a logarithm. The logits of `next` arrive from memory meanwhile. */
static float normaliser(const floats *mixed, int64_t vectors, float most, const Row *next) {
    const Row ahead = *next;
    floats sum = splat(0);
    for (int64_t i = 0; i < vectors; i++) {
        if (i * LANES % LINE == 0)
            UNROLLED for (int t = 0; t < TERMS; t++)
                if (t < ahead.terms) __builtin_prefetch(ahead.logits[t] + i * LANES, 0, 2);
        sum += exponential(mixed[i] - most);
    }
    return most + logf(sum_of(sum));
}

/* Equation 2: each subword's highest log-probability over the points. */
static float highest(const Row *row, const float *scales, int64_t points, floats *best, floats *mixed) {
    const int64_t vectors = PARTS(row->size, LANES);
    float check = 0;
    for (int64_t i = 0; i < vectors; i++) best[i] = splat(-INFINITY);
    for (int64_t point = 0; point < points; point++) {
        const float shift = normaliser(mixed, vectors, mix(row, scales + point * row->terms, mixed), &(Row){0});
        for (int64_t i = 0; i < vectors; i++) best[i] = larger(best[i], mixed[i] - shift);
        check += 0 * shift;
    }
    return check;
}

/* The same for the points (1, 0), (1, step), (1, 2 step) and so on: the numerator at each is the one before times
 * exp(step * second term), so two exponentials serve all. Gives 0 if the second term's range is too wide for that. */
static int ladder(const Row *row, float step, int64_t rungs, floats *best) {
    const Row r = *row;
    floats most = splat(-INFINITY), high = most, low = most, sums[MOST_RUNGS] = {{0}};
    for (int64_t i = 0; i < r.size; i += LANES) {
        floats ratio = load(r.logits[1] + i, r.size - i, r.logits[1][0]);
        best[i / LANES] = load(r.logits[0] + i, r.size - i, 0) + *(const floats *)(r.outside + i);
        most = larger(most, best[i / LANES]), high = larger(high, ratio), low = larger(low, -ratio);
    }
    const float top = largest_of(most), bottom = -largest_of(low), range = largest_of(high) - bottom;
    if (!(range * step * (rungs - 1) < 70)) return 0; /* a sum could overflow */
    for (int64_t i = 0; i < r.size; i += LANES) {
        floats term = exponential(best[i / LANES] - top);
        floats factor = exponential((load(r.logits[1] + i, r.size - i, bottom) - bottom) * step);
        floats next = term * factor, square = factor * factor; /* two chains, which overlap */
        UNROLLED for (int k = 0; k < MOST_RUNGS; k += 2, term *= square, next *= square) {
            sums[k] += term;
            if (k + 1 < MOST_RUNGS) sums[k + 1] += next;
        }
    }
    float shifts[MOST_RUNGS];
    for (int k = 0; k < MOST_RUNGS; k++) {
        shifts[k] = k < rungs ? logf(sum_of(sums[k])) : INFINITY;
        if (!(shifts[k] > range * step * k - 36)) return 0; /* terms that were raised to e^-60 could show */
    }
    for (int64_t i = 0; i < r.size; i += LANES) {
        floats ratio = (load(r.logits[1] + i, r.size - i, 0) - bottom) * step;
        floats gains[2] = {splat(-INFINITY), splat(-INFINITY)};
        UNROLLED for (int k = 0; k < MOST_RUNGS; k++) gains[k % 2] = larger(gains[k % 2], (float)k * ratio - shifts[k]);
        best[i / LANES] += larger(gains[0], gains[1]) - top;
    }
    return 1;
}

/* Insert a candidate into a list that is sorted from the best. In a tie, the earlier candidate stays ahead. */
INLINE void offer(float total, int64_t choice, float *totals, int64_t *choices, int64_t count) {
    if (!(total > totals[count - 1])) return;
    int64_t place = count - 1;
    for (; place > 0 && total > totals[place - 1]; place--)
        totals[place] = totals[place - 1], choices[place] = choices[place - 1];
    totals[place] = total, choices[place] = choice;
}

/* With no points, the first term holds finished scores. `room` is [threads, 2, padded size]. Gives 1 if one is NaN. */
int64_t best_extensions(int64_t threads, int64_t sentences, int64_t beam, int64_t size, int64_t eos, int64_t terms,
                        int64_t points, int64_t is_ladder, const float *first, const float *second, const float *third,
                        const int64_t *rows, const float *scales, const float *outside, const float *barred,
                        const float *going_on, const float *ending, float *room, float *totals, int64_t *choices) {
    const int64_t vectors = PARTS(size, LANES), count = 2 * beam;
    const float *arrays[TERMS] = {first, second, third}, one = 1;
    int64_t failed = 0;
#pragma omp parallel for num_threads(threads) schedule(dynamic) reduction(| : failed) if (sentences > 1)
    for (int64_t g = 0; g < sentences; g++) {
        floats *scores = (floats *)room + omp_get_thread_num() * 2 * vectors;
        const float *own = scales + g * points * terms;
        float *best = totals + g * count;
        int64_t *chosen = choices + g * count;
        for (int64_t i = 0; i < count; i++) best[i] = -INFINITY, chosen[i] = eos;
        for (int64_t k = 0; k < beam; k++) {
            const float on = going_on[g * beam + k], end = ending[g * beam + k];
            /* A log-probability is at most 0, so a hypothesis below the list's last cannot enter it. */
            if (MAX(on, end) <= (points ? best[count - 1] : -INFINITY)) continue;
            Row row = {terms, size, {0}, outside}, next = row;
            for (int t = 0; t < terms; t++) {
                const int64_t *of_beam = rows + (t * sentences + g) * beam;
                row.logits[t] = arrays[t] + of_beam[k] * size;
                next.logits[t] = arrays[t] + of_beam[MIN(k + 1, beam - 1)] * size;
            }

            float shift = 0;
            if (points == 0) {
                mix(&row, &one, scores);
                for (int64_t i = 0; i < size; i++) failed |= isnan(row.logits[0][i]);
            } else if (points == 1) {
                shift = normaliser(scores, vectors, mix(&row, own, scores), &next);
            } else if (!(is_ladder && ladder(&row, own[terms + 1], points, scores))) {
                shift = highest(&row, own, points, scores, scores + vectors);
            }
            failed |= isnan(shift);

            offer(end + (scores[eos / LANES][eos % LANES] - shift), k * size + eos, best, chosen, count);
            float bound = best[count - 1];
            for (int64_t i = 0; i < vectors; i++) {
                const floats extended = on + (scores[i] - shift);
                if (!any_above(extended, bound)) continue;
                for (int64_t lane = 0, id = i * LANES; lane < LANES && id < size; lane++, id++)
                    if (id != eos) offer(extended[lane] + barred[id], k * size + id, best, chosen, count);
                bound = best[count - 1];
            }
        }
    }
    return failed;
}
