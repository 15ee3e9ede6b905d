// Times CUB on the work of `wgpu-reduce bench`, and prints a line of JSON for the card and then one for each row.
// As there, the data is resident, the whole operation is timed, and every output is checked first.

#include <cub/cub.cuh>
#include <thrust/device_vector.h>
#include <thrust/functional.h>
#include <thrust/host_vector.h>
#include <thrust/sequence.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <random>
#include <vector>

template <class T> using Device = thrust::device_vector<T>;
template <class T> using Host = thrust::host_vector<T>;

constexpr int ROUNDS = 15;
constexpr int REPEATS = 16;
// The exit code on a machine with no card.
constexpr int NO_CARD = 3;

void require(bool holds, const char *what) {
    if (!holds) {
        std::fprintf(stderr, "cub: %s\n", what);
        std::exit(1);
    }
}

void check(cudaError_t status) { require(status == cudaSuccess, cudaGetErrorString(status)); }

template <class T> T *raw(Device<T> &values) { return thrust::raw_pointer_cast(values.data()); }

// `run(scratch, bytes)` is a CUB call, which must leave `expected` at the start of `output`.
template <class T, class Run> void row(const char *name, Device<T> &output, const Host<T> &expected, Run run) {
    size_t bytes = 0;
    check(run(nullptr, bytes));
    Device<char> scratch(bytes + 1);
    check(run(raw(scratch), bytes));
    if (Host<T>(output.begin(), output.begin() + expected.size()) != expected) {
        std::fprintf(stderr, "cub: %s gave a wrong result\n", name);
        std::exit(1);
    }

    cudaEvent_t start, stop;
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&stop));
    std::vector<float> times(ROUNDS);
    for (float &time : times) {
        check(cudaEventRecord(start));
        for (int repeat = 0; repeat < REPEATS; repeat++) check(run(raw(scratch), bytes));
        check(cudaEventRecord(stop));
        check(cudaEventSynchronize(stop));
        check(cudaEventElapsedTime(&time, start, stop));
    }
    std::sort(times.begin(), times.end());
    std::printf("{\"name\":\"%s\",\"median_ms\":%.6f}\n", name, times[ROUNDS / 2] / REPEATS);
    std::fflush(stdout);
}

template <class T> void sum_and_scan(const char *sum_name, const char *scan_name, const Host<T> &values) {
    const int count = values.size();
    Device<T> input = values, output(count);
    Host<T> sums(count);
    std::partial_sum(values.begin(), values.end(), sums.begin());
    row(sum_name, output, Host<T>(1, sums.back()), [&](void *scratch, size_t &bytes) {
        return cub::DeviceReduce::Sum(scratch, bytes, raw(input), raw(output), count);
    });
    row(scan_name, output, sums, [&](void *scratch, size_t &bytes) {
        return cub::DeviceScan::InclusiveSum(scratch, bytes, raw(input), raw(output), count);
    });
}

struct UpperHalf {
    __host__ __device__ bool operator()(uint32_t value) const { return value >= 0x80000000u; }
};

void select_half(const Host<uint32_t> &values) {
    Device<uint32_t> input = values, output(values.size()), count(1);
    Host<uint32_t> kept(values.size());
    kept.erase(std::copy_if(values.begin(), values.end(), kept.begin(), UpperHalf()), kept.end());
    row("select/u32", output, kept, [&](void *scratch, size_t &bytes) {
        return cub::DeviceSelect::If(scratch, bytes, raw(input), raw(output), raw(count), values.size(), UpperHalf());
    });
}

// The positions that sort `keys` stably. By radix, since a comparison sort of 2^28 would take minutes.
Host<uint32_t> sorting_positions(const Host<uint32_t> &keys) {
    std::vector<uint64_t> pairs(keys.size()), moved(keys.size());
    for (size_t i = 0; i < keys.size(); i++) pairs[i] = uint64_t(keys[i]) << 32 | i;
    for (int shift = 32; shift < 64; shift += 8) {
        size_t starts[257] = {};
        for (uint64_t pair : pairs) starts[(pair >> shift & 255) + 1]++;
        std::partial_sum(starts, starts + 257, starts);
        for (uint64_t pair : pairs) moved[starts[pair >> shift & 255]++] = pair;
        pairs.swap(moved);
    }
    Host<uint32_t> positions(keys.size());
    std::transform(pairs.begin(), pairs.end(), positions.begin(), [](uint64_t pair) { return uint32_t(pair); });
    return positions;
}

void sorts(const Host<uint32_t> &keys) {
    const int count = keys.size();
    const Host<uint32_t> positions = sorting_positions(keys);
    Host<uint32_t> sorted(count);
    std::transform(positions.begin(), positions.end(), sorted.begin(), [&](uint32_t at) { return keys[at]; });
    Device<uint32_t> input = keys, values(count), sorted_keys(count), sorted_values(count);
    thrust::sequence(values.begin(), values.end());
    row("sort/u32", sorted_keys, sorted, [&](void *scratch, size_t &bytes) {
        return cub::DeviceRadixSort::SortKeys(scratch, bytes, raw(input), raw(sorted_keys), count);
    });
    row("sort/pairs", sorted_values, positions, [&](void *scratch, size_t &bytes) {
        return cub::DeviceRadixSort::SortPairs(scratch, bytes, raw(input), raw(sorted_keys), raw(values),
                                               raw(sorted_values), count);
    });
}

// Sums by `groups` random keys, each multiplied by `spread` and then `bits` wide. CUB reduces only runs of equal keys,
// so the pairs are sorted first.
template <class T>
void by_key(const char *name, const Host<T> &values, uint32_t groups, uint32_t spread, int bits, std::mt19937 &random) {
    const int count = values.size();
    Host<uint32_t> keys(count), spread_keys(groups);
    Host<T> totals(groups, 0), expected;
    std::vector<bool> is_used(groups);
    for (int i = 0; i < count; i++) {
        const uint32_t group = random() % groups;
        keys[i] = spread_keys[group] = group * spread;
        totals[group] += values[i];
        is_used[group] = true;
    }
    for (uint32_t group : sorting_positions(spread_keys)) {
        if (is_used[group]) expected.push_back(totals[group]);
    }
    Device<uint32_t> input_keys = keys, sorted_keys(count), group_keys(groups), found(1);
    Device<T> input = values, sorted(count), sums(groups);
    row(name, sums, expected, [&](void *scratch, size_t &bytes) {
        size_t sort_bytes = bytes;
        check(cub::DeviceRadixSort::SortPairs(scratch, sort_bytes, raw(input_keys), raw(sorted_keys), raw(input),
                                              raw(sorted), count, 0, bits));
        const cudaError_t status = cub::DeviceReduce::ReduceByKey(scratch, bytes, raw(sorted_keys), raw(group_keys),
                                                                  raw(sorted), raw(sums), raw(found), thrust::plus<T>(), count);
        bytes = std::max(bytes, sort_bytes);
        return status;
    });
}

// Normal values in 256 bins from -4 to 4. Each is moved to its bin's middle, since CUB rounds as it finds a bin.
void histogram(int count, std::mt19937 &random) {
    constexpr int BINS = 256, BINS_A_UNIT = 32;
    std::normal_distribution<float> normal;
    Host<float> values(count);
    Host<uint32_t> counts(BINS, 0);
    for (float &value : values) {
        const int bin = int(std::floor(normal(random) * BINS_A_UNIT)) + BINS / 2;
        value = (bin - BINS / 2 + 0.5f) / BINS_A_UNIT;
        if (bin >= 0 && bin < BINS) counts[bin]++;
    }
    Device<float> input = values;
    Device<uint32_t> output(BINS);
    row("histogram/256", output, counts, [&](void *scratch, size_t &bytes) {
        return cub::DeviceHistogram::HistogramEven(scratch, bytes, raw(input), raw(output), BINS + 1, -4.0f, 4.0f,
                                                   count);
    });
}

// `length(start)` gives the length of the segment that begins there.
template <class Length> void segments(const char *name, const Host<float> &values, Length length) {
    const int count = values.size();
    Host<int> ends(1, 0);
    Host<float> sums;
    while (ends.back() < count) {
        const int start = ends.back();
        ends.push_back(std::min(count, start + length(start)));
        sums.push_back(std::accumulate(values.begin() + start, values.begin() + ends.back(), 0.0f));
    }
    Device<int> offsets = ends;
    Device<float> input = values, output(sums.size());
    row(name, output, sums, [&](void *scratch, size_t &bytes) {
        return cub::DeviceSegmentedReduce::Sum(scratch, bytes, raw(input), raw(output), sums.size(), raw(offsets),
                                               raw(offsets) + 1);
    });
}

int main(int argc, char **argv) {
    const long long count = argc == 2 ? std::atoll(argv[1]) : 0;
    require(count >= 16 && count <= 1 << 30, "give the number of elements, from 16 to 2^30");
    cudaDeviceProp card;
    if (const cudaError_t status = cudaGetDeviceProperties(&card, 0); status != cudaSuccess) {
        std::fprintf(stderr, "cub: found no NVIDIA card with a driver for CUDA 12 (%s)\n", cudaGetErrorString(status));
        return NO_CARD;
    }
    std::printf("{\"card\":\"%s\"}\n", card.name);

    std::mt19937 random(1);
    Host<uint32_t> words(count);
    std::generate(words.begin(), words.end(), std::ref(random));
    // Small whole numbers add exactly in any order, so that float results can be checked too.
    Host<float> floats(count);
    std::generate(floats.begin(), floats.end(), [&] { return float(int(random() % 7) - 3); });

    sum_and_scan("sum/f32", "scan/f32", floats);
    sum_and_scan("sum/u32", "scan/u32", words);
    select_half(words);
    segments("segments/tiny", floats, [&](int) { return int(random() % 9); });
    // Half of the elements lie in one segment, and the other lengths are log-uniform.
    std::uniform_real_distribution<double> fraction;
    segments("segments/skewed", floats,
             [&](int start) { return int(start == 0 ? count / 2 : std::lround(std::pow(4096, fraction(random)))); });
    histogram(count, random);
    sorts(words);
    by_key("group/256/u32", words, 256, 1, 8, random);
    by_key("group/256/f32", floats, 256, 1, 8, random);
    by_key("group/many/f32", floats, count / 16, 0x9e3779b9u, 32, random);
}
