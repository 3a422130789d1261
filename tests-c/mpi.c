/* Transforms across MPI ranks, against the same transform on one device. Every rank draws the same
   random numbers, so each knows the whole array and everyone's boxes. */

#include <hipfft/hipfftMp.h>
#include <mpi.h>
#include <rosehip.h>
#include <string.h>

#include "check.h"

enum { AXES = 3, MOST_RANKS = 16, ROOM = 4096, TRIALS = 36 };
static const double GAP = 1e300;

/* An array always has three axes here. The transform's are the last `axes` of them. */
typedef struct {
    int axes;
    long long lengths[AXES];
    hipfftType type;
    int direction;
} Transform;

typedef struct {
    long long lower[AXES], upper[AXES], strides[AXES];
} Box;

static int this_rank, ranks;

static int draw(int limit) {
    static unsigned long long state = 1;
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (int)((state >> 33) % limit);
}

static int parts_of(const Transform* transform, int is_output) {
    return transform->type == (is_output ? HIPFFT_Z2D : HIPFFT_D2Z) ? 1 : 2;
}

static Box whole(const Transform* transform, int is_output) {
    Box box = {{0}, {0}, {0}};
    memcpy(box.upper, transform->lengths, sizeof box.upper);
    if (transform->type != HIPFFT_Z2Z && parts_of(transform, is_output) == 2)
        box.upper[2] = box.upper[2] / 2 + 1;
    return box;
}

static Box packed(Box box) {
    box.strides[2] = 1;
    for (int axis = 2; axis > 0; axis--)
        box.strides[axis - 1] = box.strides[axis] * (box.upper[axis] - box.lower[axis]);
    return box;
}

/* Tiles `box` by cutting it in two again and again. Some tiles are empty, padded or transposed. */
static void tile(Box box, int axes, Box* tiles, int count) {
    if (count == 1) {
        const int is_transposed = draw(4) == 0, padding = draw(2);
        long long stride = 1;
        for (int i = 0; i < axes; i++) {
            const int axis = is_transposed ? AXES - axes + i : AXES - 1 - i;
            box.strides[axis] = stride;
            stride *= box.upper[axis] - box.lower[axis] + padding;
        }
        *tiles = box;
        return;
    }
    const int axis = AXES - 1 - draw(axes), first_count = 1 + draw(count - 1);
    Box second = box;
    box.upper[axis] = box.lower[axis] + draw((int)(box.upper[axis] - box.lower[axis]) + 1);
    second.lower[axis] = box.upper[axis];
    tile(box, axes, tiles, first_count);
    tile(second, axes, tiles + first_count, count - first_count);
}

/* This rank's share of `box` when it is cut on one axis as descriptors are. */
static Box slab(Box box, int axis) {
    const long long share = box.upper[axis] / ranks;
    box.lower[axis] = this_rank * share;
    if (this_rank < ranks - 1) box.upper[axis] = box.lower[axis] + share;
    return packed(box);
}

static long long offset_in(const Box* box, long long i, long long j, long long k) {
    return (i - box->lower[0]) * box->strides[0] + (j - box->lower[1]) * box->strides[1] +
           (k - box->lower[2]) * box->strides[2];
}

/* Fills `piece` with the elements of `box`, and GAP between them. */
static void cut(const double* array, Box all, const Box* box, int parts, double* piece) {
    for (int i = 0; i < ROOM; i++) piece[i] = GAP;
    for (long long i = box->lower[0]; i < box->upper[0]; i++)
        for (long long j = box->lower[1]; j < box->upper[1]; j++)
            for (long long k = box->lower[2]; k < box->upper[2]; k++)
                memcpy(piece + parts * offset_in(box, i, j, k),
                       array + parts * offset_in(&all, i, j, k), parts * sizeof(double));
}

static hipfftResult make_plan(hipfftHandle plan, Transform transform) {
    return hipfftMakePlanMany64(plan, transform.axes, transform.lengths + AXES - transform.axes,
                                NULL, 1, 0, NULL, 1, 0, transform.type, 1, NULL);
}

static hipfftHandle attached(void) {
    hipfftHandle plan;
    MPI_Comm world = MPI_COMM_WORLD;
    SUCCEED(hipfftCreate(&plan));
    SUCCEED(hipfftMpAttachComm(plan, HIPFFT_COMM_MPI, &world));
    return plan;
}

static hipfftHandle with_boxes(int axes, const Box* input, const Box* output) {
    const hipfftHandle plan = attached();
    const int first = AXES - axes;
    SUCCEED(hipfftXtSetDistribution(plan, axes, input->lower + first, input->upper + first,
                                    output->lower + first, output->upper + first,
                                    input->strides + first, output->strides + first));
    return plan;
}

/* Plans, runs and destroys. Out of place, `output` must hold what the device's buffer begins as. */
static void run(hipfftHandle plan, const Transform* transform, int is_in_place, const double* input,
                double* output) {
    const size_t bytes = ROOM * sizeof(double);
    void *from, *to;
    SUCCEED(rosehipMalloc(&from, bytes));
    SUCCEED(rosehipMalloc(&to, bytes));
    SUCCEED(rosehipMemcpy(from, input, bytes));
    SUCCEED(rosehipMemcpy(to, output, bytes));
    SUCCEED(make_plan(plan, *transform));
    SUCCEED(hipfftXtExec(plan, from, is_in_place ? from : to, transform->direction));
    SUCCEED(rosehipMemcpy(output, is_in_place ? from : to, bytes));
    SUCCEED(hipfftDestroy(plan));
    SUCCEED(rosehipFree(from));
    SUCCEED(rosehipFree(to));
}

static void check(hipfftHandle plan, const Transform* transform, const Box* input,
                  const Box* output, int is_in_place) {
    static double array[ROOM], result[ROOM], piece[ROOM], expected[ROOM], actual[ROOM];
    for (int i = 0; i < ROOM; i++) array[i] = draw(2001) / 1000.0 - 1, actual[i] = GAP;
    hipfftHandle alone;
    SUCCEED(hipfftCreate(&alone));
    run(alone, transform, 0, array, result);

    cut(array, packed(whole(transform, 0)), input, parts_of(transform, 0), piece);
    cut(result, packed(whole(transform, 1)), output, parts_of(transform, 1), expected);
    run(plan, transform, is_in_place, piece, actual);
    for (int i = 0; i < ROOM; i++)
        CHECK(fabs(actual[i] - expected[i]) < 1e-12 || (is_in_place && expected[i] == GAP));
}

static Transform transform_number(int number) {
    static const long long lengths[AXES][AXES] = {{1, 1, 36}, {1, 6, 6}, {6, 6, 6}};
    static const hipfftType types[] = {HIPFFT_Z2Z, HIPFFT_Z2Z, HIPFFT_D2Z, HIPFFT_Z2D};
    Transform transform = {1 + number % 3, {0}, types[number % 4], number % 2 ? 1 : -1};
    memcpy(transform.lengths, lengths[number % 3], sizeof transform.lengths);
    return transform;
}

static void test_any_boxes(void) {
    for (int trial = 0; trial < TRIALS; trial++) {
        const Transform transform = transform_number(trial);
        Box inputs[MOST_RANKS], outputs[MOST_RANKS];
        tile(whole(&transform, 0), transform.axes, inputs, ranks);
        tile(whole(&transform, 1), transform.axes, outputs, ranks);
        const Box *input = &inputs[this_rank], *output = &outputs[this_rank];
        /* Each rank has a placement of its own. */
        const int is_in_place = draw(1 << ranks) >> this_rank & 1;
        check(with_boxes(transform.axes, input, output), &transform, input, output, is_in_place);
    }
}

static void test_slabs(void) {
    for (int number = 2; number < 12; number += 3) {
        const Transform transform = transform_number(number);
        const int is_forward = transform.direction == HIPFFT_FORWARD;
        const Box input = slab(whole(&transform, 0), is_forward ? 0 : 1);
        const Box output = slab(whole(&transform, 1), is_forward ? 1 : 0);
        const hipfftHandle plan = attached();
        SUCCEED(hipfftXtSetSubformatDefault(plan, HIPFFT_XT_FORMAT_INPLACE,
                                            HIPFFT_XT_FORMAT_INPLACE_SHUFFLED));
        check(plan, &transform, &input, &output, 1);
    }
}

static void test_descriptors(void) {
    static double piece[ROOM], result[ROOM];
    const Transform transform = transform_number(8);
    const hipfftHandle plan = attached();
    hipLibXtDesc* data;
    SUCCEED(make_plan(plan, transform));
    SUCCEED(hipfftXtMalloc(plan, &data, HIPFFT_XT_FORMAT_INPLACE));
    const Box box = slab(whole(&transform, 0), 0);
    const long long count = 2 * (box.upper[0] - box.lower[0]) * box.strides[0];
    CHECK(data->descriptor->nGPUs == 1 && data->descriptor->size[0] == count * sizeof(double));
    for (int i = 0; i < count; i++) piece[i] = sin(i + 1000 * this_rank);
    SUCCEED(hipfftXtMemcpy(plan, data, piece, HIPFFT_COPY_HOST_TO_DEVICE));
    SUCCEED(hipfftXtExecDescriptorZ2Z(plan, data, data, HIPFFT_FORWARD));
    SUCCEED(hipfftXtExecDescriptorZ2Z(plan, data, data, HIPFFT_BACKWARD));
    SUCCEED(hipfftXtMemcpy(plan, result, data, HIPFFT_COPY_DEVICE_TO_HOST));
    for (int i = 0; i < count; i++) CHECK(fabs(result[i] / (6 * 6 * 6) - piece[i]) < 1e-14);
    SUCCEED(hipfftXtFree(data));
    SUCCEED(hipfftDestroy(plan));
}

/* In each of these only the last rank is at fault, and all must return with the same status. */
static void test_faults(void) {
    const int is_last = this_rank == ranks - 1;
    const Transform transform = transform_number(4);
    const Box good = slab(whole(&transform, 0), 1);
    Box bad[4] = {good, good, good, good};
    if (is_last) bad[0].lower[1]--, bad[1].upper[2]--, bad[2].upper[1]++, bad[3].strides[2] = 0;
    for (int i = 0; i < 4; i++) {
        const hipfftHandle plan = with_boxes(transform.axes, &good, &bad[i]);
        CHECK(make_plan(plan, transform) == HIPFFT_INVALID_VALUE);
        SUCCEED(hipfftDestroy(plan));
    }

    const hipfftHandle plan = attached();
    CHECK(hipfftMakePlan2d(plan, 6, is_last ? 0 : 6, HIPFFT_Z2Z, NULL) == HIPFFT_INVALID_SIZE);
    if (ranks > 1)
        CHECK(hipfftMakePlan2d(plan, 6, 6 + is_last, HIPFFT_Z2Z, NULL) == HIPFFT_INVALID_VALUE);
    SUCCEED(make_plan(plan, transform));
    void* data;
    SUCCEED(rosehipMalloc(&data, ROOM * sizeof(double)));
    CHECK(hipfftXtExec(plan, is_last ? NULL : data, data, HIPFFT_FORWARD) == HIPFFT_EXEC_FAILED);
    if (ranks > 1) CHECK(hipfftXtExec(plan, data, data, is_last ? 1 : -1) == HIPFFT_INVALID_VALUE);
    SUCCEED(rosehipFree(data));
    check(plan, &transform, &good, &good, 0);
}

int main(int argument_count, char** arguments) {
    MPI_Init(&argument_count, &arguments);
    MPI_Comm_rank(MPI_COMM_WORLD, &this_rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    CHECK(ranks <= MOST_RANKS);
    test_any_boxes();
    test_slabs();
    test_descriptors();
    test_faults();
    const hipfftHandle outlives_mpi = attached();
    MPI_Finalize();
    SUCCEED(hipfftDestroy(outlives_mpi));
    return 0;
}
