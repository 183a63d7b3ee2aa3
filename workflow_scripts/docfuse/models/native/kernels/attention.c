/* Attention of each row to its own list of cache slots, read where they lie. A head's size is a multiple of 8. */
#include "vectors.h"

typedef float eight __attribute__((vector_size(32), aligned(4), may_alias));
#define AT(pointer) (*(eight *)(pointer))
#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (int __attribute__((vector_size(32)))){__VA_ARGS__})
#endif
#define PAIRS(a, b) (SHUFFLE(a, b, 0, 2, 8, 10, 4, 6, 12, 14) + SHUFFLE(a, b, 1, 3, 9, 11, 5, 7, 13, 15))

/* Eight slots at a time; past the end of the list the last one is repeated, and then given no weight. */
INLINE void locate(const float *cache, const int32_t *slots, int64_t left, int64_t width, const float *found[8]) {
    UNROLLED for (int j = 0; j < 8; j++) found[j] = cache + slots[MIN(j, left - 1)] * 2 * width;
}

INLINE void eight_products(const float *query, const float *keys[8], int64_t start, int64_t size, float *products) {
    eight s[8] = {{0}};
    for (int64_t i = start; i < start + size; i += 8)
        UNROLLED for (int j = 0; j < 8; j++) s[j] += AT(query + i) * AT(keys[j] + i);
    eight a = PAIRS(s[0], s[1]), b = PAIRS(s[2], s[3]), c = PAIRS(s[4], s[5]), d = PAIRS(s[6], s[7]);
    eight low = PAIRS(a, b), high = PAIRS(c, d);
    AT(products) = SHUFFLE(low, high, 0, 1, 2, 3, 8, 9, 10, 11) + SHUFFLE(low, high, 4, 5, 6, 7, 12, 13, 14, 15);
}

/* The softmax of the scores, in place. The entries from `length` to `padded` become zero. */
INLINE void softmax(float *scores, int64_t length, int64_t padded, float scale) {
    static const float lane[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    floats *vectors = (floats *)scores, most = splat(-INFINITY), sum = splat(0);
    for (int64_t i = 0; i < padded / LANES; i++) most = larger(most, vectors[i]);
    const float shift = largest_of(most);
    for (int64_t i = 0; i < padded / LANES; i++) {
        ints real = *(const floats *)lane < (float)(length - i * LANES);
        sum += vectors[i] = (floats)(real & (ints)exponential((vectors[i] - shift) * scale));
    }
    const float inverse = 1 / sum_of(sum);
    for (int64_t i = 0; i < padded / LANES; i++) vectors[i] *= inverse;
}

/* queries [rows, stride], of which the first `width`; cache [slots, 2 * width], keys then values; slots [rows, most];
 * room [threads, heads, most + 16]. `bias` [heads, 2 * reach] and `positions` [rows] are a `Bias`, or null. */
void attend(int64_t threads, int64_t rows, int64_t stride, int64_t width, int64_t heads, int64_t most, int64_t reach,
            const float *queries, const float *cache, const int32_t *slots, const int64_t *lengths, const float *bias,
            const int64_t *positions, float *room, float *mixed) {
    const int64_t size = width / heads;
    const float root = sqrtf(size);
#pragma omp parallel for num_threads(threads) schedule(dynamic, 12) if (rows * most * width > 1 << 16)
    for (int64_t row = 0; row < rows; row++) {
        const int64_t length = lengths[row], padded = PARTS(length, MAX(8, LANES)) * MAX(8, LANES);
        const int32_t *own = slots + row * most;
        const float *found[8];
        float *weights = room + omp_get_thread_num() * heads * (most + 16), *out = mixed + row * width;
        for (int64_t t = 0; t < padded; t += 8) {
            locate(cache, own + t, length - t, width, found);
            for (int64_t h = 0; h < heads; h++)
                eight_products(queries + row * stride, found, h * size, size, weights + h * padded + t);
        }
        for (int64_t h = 0; bias && h < heads; h++) {
            const float *own_bias = bias + (2 * h + 1) * reach - positions[row];
            float *scores = weights + h * padded;
            for (int64_t t = 0; t < length; t++) scores[t] += root * own_bias[t];
            for (int64_t t = length; t < padded; t++) scores[t] = scores[0]; /* padding must not raise the maximum */
        }
        for (int64_t h = 0; h < heads; h++) softmax(weights + h * padded, length, padded, 1 / root);
        memset(out, 0, width * sizeof(float));
        for (int64_t t = 0; t < length; t += 8) {
            locate(cache + width, own + t, length - t, width, found);
            for (int64_t h = 0; h < heads; h++) {
                const eight p = AT(weights + h * padded + t);
                for (int64_t i = h * size; i < (h + 1) * size; i += 8) {
                    eight sum = AT(out + i);
                    UNROLLED for (int j = 0; j < 8; j++) sum += p[j] * AT(found[j] + i);
                    AT(out + i) = sum;
                }
            }
        }
    }
}

/* Each row's keys and values, which follow its query, go to its newest slot. */
void remember(int64_t threads, int64_t rows, int64_t stride, int64_t width, const float *keys_values,
              const int64_t *slots, float *cache) {
#pragma omp parallel for num_threads(threads) if (rows * width > 1 << 14)
    for (int64_t row = 0; row < rows; row++)
        memcpy(cache + slots[row] * 2 * width, keys_values + row * stride, 2 * width * sizeof(float));
}
