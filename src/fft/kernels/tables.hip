// Makes every table, in double precision, an entry a thread. ../tables.rs says what each holds.
// It is one kernel with no constants, so that a process compiles it once.

enum class Task : u32 {
    Roots,
    Products,
    Chirp,
    Logarithms,
    ChirpFilter,
    RaderFilter,
    SpectrumStep,
    Transpose
};

struct Arguments {
    Task task;
    u32 is_double;
    void* target;
    const c64* source;
    u64 first;
    u64 count;
    u64 order;
    u64 factor;
    u64 span;
};

// a · b mod m, for m below 2^42, without leaving 64 bits.
DEVICE u64 multiply_modulo(u64 a, u64 b, u64 modulus) {
    constexpr u64 HALF = 1 << 21;
    return (a * (b / HALF) % modulus * HALF + a * (b % HALF)) % modulus;
}

DEVICE u64 power_modulo(u64 base, u64 exponent, u64 modulus) {
    u64 power = 1;
    for (; exponent > 0; exponent /= 2, base = multiply_modulo(base, base, modulus))
        if (exponent % 2) power = multiply_modulo(power, base, modulus);
    return power;
}

// One output of one Stockham stage of radix `factor`, after stages that amount to `span` points.
DEVICE c64 spectrum_step(const Arguments& job, u64 index) {
    const u64 joined = job.span * job.factor, bin = index % joined;
    const c64* term = job.source + index / joined * job.span + index % job.span;
    c64 sum = *term;
    for (u64 r = 1; r < job.factor; r++)
        sum = sum + term[r * (job.count / job.factor)] * root_of_unity(r * bin % joined, joined);
    return sum;
}

// A filter starts with `span` lags from 0 up, and ends with the negative ones.
DEVICE u64 lag_size(const Arguments& job, u64 index) {
    return index < job.span ? index : job.count - index;
}

// The power of the root of order `order` that an entry holds.
DEVICE u64 entry_power(const Arguments& job, u64 index) {
    if (job.task == Task::Roots) return multiply_modulo(index, job.factor, job.order);
    if (job.task == Task::Products) return index / job.span * (index % job.span);
    if (job.task == Task::RaderFilter)
        return power_modulo(job.factor, job.count - index, job.order);
    const u64 distance = job.task == Task::Chirp ? index : lag_size(job, index);
    return multiply_modulo(distance, distance, job.order);
}

DEVICE c64 entry(const Arguments& job, u64 index) {
    if (job.task == Task::SpectrumStep) return spectrum_step(job, index);
    if (job.task == Task::Transpose) {
        const u64 rows = job.count / job.span;
        return 1.0 / double(job.count) * job.source[index % job.span * rows + index / job.span];
    }
    const c64 root = root_of_unity(entry_power(job, index), job.order);
    if (job.task != Task::ChirpFilter) return root;
    return 2 * lag_size(job, index) < job.order ? conjugate(root) : c64{};
}

KERNEL(tables, Arguments, job) {
    const u64 index = job.first + u64(block_index()) * THREADS + thread_index();
    if (index >= job.count) return;
    if (job.task == Task::Logarithms) {
        const u64 power = index + 1 < job.order ? power_modulo(job.factor, index, job.order) : 0;
        static_cast<u32*>(job.target)[power] = index;
        return;
    }
    const c64 value = entry(job, index);
    if (job.is_double) static_cast<c64*>(job.target)[index] = value;
    else static_cast<c32*>(job.target)[index] = convert<c32>(value);
}
