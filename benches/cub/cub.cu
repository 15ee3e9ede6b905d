// Times CUB on the work of `wgpu-reduce bench`, and prints the card's name and then each row's name and median ms.
// As there, the data is resident, the whole operation is timed, and every output is checked first.

#include <cub/cub.cuh>
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>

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
    std::printf("%s %.6f\n", name, times[ROUNDS / 2] / REPEATS);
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

void sorts(const Host<uint32_t> &keys) {
    const int count = keys.size();
    Host<uint32_t> positions(count), sorted = keys;
    std::iota(positions.begin(), positions.end(), 0u);
    Device<uint32_t> input = keys, values = positions, sorted_keys(count), sorted_values(count);
    std::sort(sorted.begin(), sorted.end());
    row("sort/u32", sorted_keys, sorted, [&](void *scratch, size_t &bytes) {
        return cub::DeviceRadixSort::SortKeys(scratch, bytes, raw(input), raw(sorted_keys), count);
    });
    std::stable_sort(positions.begin(), positions.end(), [&](uint32_t a, uint32_t b) { return keys[a] < keys[b]; });
    row("sort/pairs", sorted_values, positions, [&](void *scratch, size_t &bytes) {
        return cub::DeviceRadixSort::SortPairs(scratch, bytes, raw(input), raw(sorted_keys), raw(values),
                                               raw(sorted_values), count);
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
    check(cudaGetDeviceProperties(&card, 0));
    std::printf("%s\n", card.name);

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
}
