/* Transforms across MPI ranks, against the same transform on one device. Every rank draws the same
   random numbers, so each knows the whole array and everyone's boxes. */

#include <dlfcn.h>
#include <hipfft/hipfftMp.h>
#include <mpi.h>
#include <rosehip.h>
#include <stdint.h>
#include <string.h>

#include "check.h"

enum { AXES = 3, MOST_RANKS = 16, TRIALS = 36 };
static const double GAP = 1e300;

/* An array always has three axes here. The transform's are the last `axes` of them, and the
   one before those is the batch. */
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

static long long batch_of(const Transform* transform) {
    return transform->axes < AXES ? transform->lengths[AXES - 1 - transform->axes] : 1;
}

/* How many numbers any rank's buffer may need, padding included. */
static size_t room(const Transform* transform) {
    size_t count = 2 * batch_of(transform);
    for (int axis = AXES - transform->axes; axis < AXES; axis++)
        count *= transform->lengths[axis] + 1;
    return count;
}

static double* gaps(const Transform* transform) {
    double* numbers = malloc(room(transform) * sizeof(double));
    for (size_t i = 0; i < room(transform); i++) numbers[i] = GAP;
    return numbers;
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
        long long stride = 1, distance = 1;
        for (int i = 0; i < axes; i++) {
            const int axis = is_transposed ? AXES - axes + i : AXES - 1 - i;
            box.strides[axis] = stride;
            const long long length = box.upper[axis] - box.lower[axis];
            distance = stride * length > distance ? stride * length : distance;
            stride *= length + padding;
        }
        if (axes < AXES) box.strides[AXES - 1 - axes] = distance;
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

/* A new buffer with one side's elements of `box`, and GAP between them. */
static double* cut(const double* array, const Transform* transform, int is_output, const Box* box) {
    const Box all = packed(whole(transform, is_output));
    const int parts = parts_of(transform, is_output);
    double* piece = gaps(transform);
    for (long long i = box->lower[0]; i < box->upper[0]; i++)
        for (long long j = box->lower[1]; j < box->upper[1]; j++)
            for (long long k = box->lower[2]; k < box->upper[2]; k++)
                memcpy(piece + parts * offset_in(box, i, j, k),
                       array + parts * offset_in(&all, i, j, k), parts * sizeof(double));
    return piece;
}

static hipfftResult make_plan(hipfftHandle plan, Transform transform) {
    return hipfftMakePlanMany64(plan, transform.axes, transform.lengths + AXES - transform.axes,
                                NULL, 1, 0, NULL, 1, 0, transform.type, batch_of(&transform), NULL);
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
    const size_t bytes = room(transform) * sizeof(double);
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
    double *array = gaps(transform), *result = gaps(transform), *actual = gaps(transform);
    for (size_t i = 0; i < room(transform); i++) array[i] = draw(2001) / 1000.0 - 1;
    hipfftHandle alone;
    SUCCEED(hipfftCreate(&alone));
    run(alone, transform, 0, array, result);

    double *piece = cut(array, transform, 0, input), *expected = cut(result, transform, 1, output);
    run(plan, transform, is_in_place, piece, actual);
    const double tolerance = 3e-14 * sqrt(room(transform));
    for (size_t i = 0; i < room(transform); i++)
        CHECK(fabs(actual[i] - expected[i]) < tolerance || (is_in_place && expected[i] == GAP));
    free(array), free(result), free(actual), free(piece), free(expected);
}

static Transform transform_number(int number) {
    static const long long lengths[AXES][AXES] = {{1, 1, 36}, {1, 6, 6}, {6, 6, 6}};
    static const hipfftType types[] = {HIPFFT_Z2Z, HIPFFT_Z2Z, HIPFFT_D2Z, HIPFFT_Z2D};
    Transform transform = {1 + number % 3, {0}, types[number % 4], number % 2 ? 1 : -1};
    memcpy(transform.lengths, lengths[number % 3], sizeof transform.lengths);
    return transform;
}

static void check_any_boxes(const Transform* transform) {
    Box inputs[MOST_RANKS], outputs[MOST_RANKS];
    tile(whole(transform, 0), transform->axes, inputs, ranks);
    tile(whole(transform, 1), transform->axes, outputs, ranks);
    const Box *input = &inputs[this_rank], *output = &outputs[this_rank];
    /* Each rank has a placement of its own. */
    const int is_in_place = draw(1 << ranks) >> this_rank & 1;
    check(with_boxes(transform->axes, input, output), transform, input, output, is_in_place);
}

static void test_any_boxes(void) {
    for (int trial = 0; trial < TRIALS; trial++) {
        Transform transform = transform_number(trial);
        if (transform.axes < AXES && trial % 5 == 0) transform.lengths[2 - transform.axes] = 3;
        check_any_boxes(&transform);
    }
}

/* Pieces of megabytes go in chunks. The last two have lines that no rank may hold whole. */
static void test_large_arrays(void) {
    const Transform transforms[] = {
        {2, {1, 1024, 512}, HIPFFT_Z2Z, HIPFFT_FORWARD},
        {2, {1, 1024, 1024}, HIPFFT_D2Z, HIPFFT_FORWARD},
        {2, {1, 1024, 1024}, HIPFFT_Z2D, HIPFFT_BACKWARD},
        {1, {1, 1, 1 << 20}, HIPFFT_D2Z, HIPFFT_FORWARD},
        {1, {1, 1, 2 * 10007}, HIPFFT_Z2Z, HIPFFT_BACKWARD},
        {2, {1, 2, 1 << 14}, HIPFFT_Z2D, HIPFFT_BACKWARD},
    };
    for (size_t i = 0; i < sizeof transforms / sizeof *transforms; i++) {
        const Transform* transform = &transforms[i];
        const int axis = AXES - transform->axes;
        const Box input = slab(whole(transform, 0), axis), output = slab(whole(transform, 1), axis);
        check(attached(), transform, &input, &output, this_rank % 2);
        check_any_boxes(transform);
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
    static double piece[2 * 6 * 6 * 6], result[2 * 6 * 6 * 6];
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
    SUCCEED(hipfftExtPlanScaleFactor(plan, 1 + is_last));
    if (ranks > 1) CHECK(make_plan(plan, transform) == HIPFFT_INVALID_VALUE);
    SUCCEED(hipfftExtPlanScaleFactor(plan, 1));
    SUCCEED(make_plan(plan, transform));

    hipfftHandle fresh;
    MPI_Comm world = MPI_COMM_WORLD;
    SUCCEED(hipfftCreate(&fresh));
    const hipfftHandle unless_last = is_last ? plan : fresh;
    CHECK(hipfftMpAttachComm(unless_last, HIPFFT_COMM_MPI, &world) == HIPFFT_INVALID_PLAN);
    SUCCEED(hipfftDestroy(fresh));

    void* data;
    SUCCEED(rosehipMalloc(&data, room(&transform) * sizeof(double)));
    CHECK(hipfftXtExec(plan, is_last ? NULL : data, data, HIPFFT_FORWARD) == HIPFFT_EXEC_FAILED);
    if (ranks > 1) CHECK(hipfftXtExec(plan, data, data, is_last ? 1 : -1) == HIPFFT_INVALID_VALUE);
    SUCCEED(rosehipFree(data));
    check(plan, &transform, &good, &good, 0);
}

static int is_same_on_all_ranks(int number) {
    int extremes[] = {number, -number};
    MPI_Allreduce(MPI_IN_PLACE, extremes, 2, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    return extremes[0] == -extremes[1];
}

/* Each call that the last rank makes of the CPU runtime fails in turn. */
static void test_runtime_failures(void) {
    void* runtime = dlopen("librosehip_cpu.so", RTLD_NOW | RTLD_NOLOAD);
    if (!runtime) return;
    uint64_t (*fail_call)(uint64_t);
    *(void**)&fail_call = dlsym(runtime, "rosehipCpuFailCall");
    const Transform transform = transform_number(4);
    void* data;
    SUCCEED(rosehipMalloc(&data, room(&transform) * sizeof(double)));
    int refusals = 0;
    for (int call = 1, has_failed = 1; has_failed; call++) {
        const hipfftHandle plan = attached();
        fail_call(this_rank == ranks - 1 ? call : 0);
        hipfftResult status = make_plan(plan, transform);
        if (status == HIPFFT_SUCCESS) status = hipfftXtExec(plan, data, data, HIPFFT_FORWARD);
        has_failed = fail_call(0) == 0;
        MPI_Bcast(&has_failed, 1, MPI_INT, ranks - 1, MPI_COMM_WORLD);
        CHECK(is_same_on_all_ranks(status));
        refusals += status != HIPFFT_SUCCESS;
        SUCCEED(hipfftDestroy(plan));
    }
    CHECK(refusals > 0);
    SUCCEED(rosehipFree(data));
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
    /* These are slow, and more ranks would show nothing new. */
    if (ranks == 2) {
        test_large_arrays();
        test_runtime_failures();
    }
    const hipfftHandle outlives_mpi = attached();
    MPI_Finalize();
    CHECK(make_plan(outlives_mpi, transform_number(0)) == HIPFFT_EXEC_FAILED);
    SUCCEED(hipfftDestroy(outlives_mpi));
    return 0;
}
