// The benchmarks' work in CUB and Thrust, for cuda_peer.py. All memory comes from the caller, and
// each function returns when its work has ended. Each returns CUDA's error code.
#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/transform.h>

#include <cstdint>
#include <cub/cub.cuh>

#define EXPORT extern "C" __attribute__((visibility("default"))) int

using std::int32_t, std::int64_t, std::size_t, std::uint32_t, std::uint64_t;

namespace {

// Hands out pieces of one allocation, and leaves the rest to CUB.
struct Scratch {
  char* next;
  size_t bytes;

  template <typename T>
  T* take(size_t count) {
    const size_t size = (count * sizeof(T) + 255) / 256 * 256;
    bytes -= size;
    return reinterpret_cast<T*>((next += size) - size);
  }
};

template <typename T>
T fetch(const T* on_device) {
  T value{};
  cudaMemcpy(&value, on_device, sizeof(T), cudaMemcpyDeviceToHost);
  return value;
}

int finish() {
  cudaDeviceSynchronize();
  return cudaGetLastError();
}

template <typename Total, typename T>
Total sum(Scratch scratch, const T* values, int64_t rows) {
  Total* total = scratch.take<Total>(1);
  cub::DeviceReduce::Sum(scratch.next, scratch.bytes, values, total, rows);
  return fetch(total);
}

template <typename T>
int64_t select(Scratch scratch, const T* values, const bool* mask, int rows, T* out) {
  int* count = scratch.take<int>(1);
  cub::DeviceSelect::Flagged(scratch.next, scratch.bytes, values, mask, out, count, rows);
  return fetch(count);
}

struct Widen {
  __host__ __device__ int64_t operator()(int32_t value) const { return value; }
};

template <typename T>
struct Q6 {
  const int32_t* date;
  const T* discount;
  const T* quantity;
  const T* price;
  int32_t first_day;
  int32_t end_day;
  T least_discount;
  T most_discount;
  T quantity_limit;
};

// One kernel for each operator, with a column between each two, as libcudf runs a chain.
template <typename T>
T q6_by_operator(Scratch scratch, Q6<T> q, int rows) {
  const auto device = thrust::cuda::par_nosync;
  bool* keep = scratch.take<bool>(rows);
  bool* test = scratch.take<bool>(rows);
  T* discount = scratch.take<T>(rows);
  T* price = scratch.take<T>(rows);
  const auto also = [&](const auto* column, auto predicate) {
    thrust::transform(device, column, column + rows, test, predicate);
    thrust::transform(device, keep, keep + rows, test, keep, cuda::std::logical_and<>());
  };
  thrust::transform(device, q.date, q.date + rows, keep,
                    [q] __device__(int32_t x) { return x >= q.first_day; });
  also(q.date, [q] __device__(int32_t x) { return x < q.end_day; });
  also(q.discount, [q] __device__(T x) { return x >= q.least_discount && x <= q.most_discount; });
  also(q.quantity, [q] __device__(T x) { return x < q.quantity_limit; });
  select(scratch, q.discount, keep, rows, discount);
  const int64_t kept = select(scratch, q.price, keep, rows, price);
  thrust::transform(device, price, price + kept, discount, price, cuda::std::multiplies<>());
  return sum<T>(scratch, price, kept);
}

template <typename T>
T q6_fused(Scratch scratch, Q6<T> q, int rows) {
  T* total = scratch.take<T>(1);
  const auto revenue = [q] __device__(int i) -> T {
    const bool keep = q.date[i] >= q.first_day && q.date[i] < q.end_day &&
                      q.discount[i] >= q.least_discount && q.discount[i] <= q.most_discount &&
                      q.quantity[i] < q.quantity_limit;
    return keep ? q.price[i] * q.discount[i] : T{0};
  };
  cub::DeviceReduce::TransformReduce(scratch.next, scratch.bytes, thrust::counting_iterator<int>(0),
                                     total, rows, cuda::std::plus<>(), revenue, T{0});
  return fetch(total);
}

template <typename T>
int q6(Scratch scratch,
       const void* const* columns,
       const double* limits,
       int rows,
       bool fused,
       double* out) {
  const Q6<T> q{static_cast<const int32_t*>(columns[0]),
                static_cast<const T*>(columns[1]),
                static_cast<const T*>(columns[2]),
                static_cast<const T*>(columns[3]),
                static_cast<int32_t>(limits[0]),
                static_cast<int32_t>(limits[1]),
                static_cast<T>(limits[2]),
                static_cast<T>(limits[3]),
                static_cast<T>(limits[4])};
  *out = static_cast<double>(fused ? q6_fused(scratch, q, rows) : q6_by_operator(scratch, q, rows));
  return cudaGetLastError();
}

template <typename Key>
int sort(Scratch scratch,
         const Key* keys,
         const uint32_t* payload,
         int rows,
         Key* sorted_keys,
         uint32_t* sorted_payload) {
  if (payload != nullptr) {
    cub::DeviceRadixSort::SortPairs(scratch.next, scratch.bytes, keys, sorted_keys, payload,
                                    sorted_payload, rows);
  } else {
    cub::DeviceRadixSort::SortKeys(scratch.next, scratch.bytes, keys, sorted_keys, rows);
  }
  return finish();
}

}  // namespace

EXPORT allocate(size_t bytes, bool pinned_on_host, void** out) {
  return pinned_on_host ? cudaMallocHost(out, bytes) : cudaMalloc(out, bytes);
}

EXPORT release(void* memory, bool pinned_on_host) {
  return pinned_on_host ? cudaFreeHost(memory) : cudaFree(memory);
}

EXPORT copy(void* target, const void* source, size_t bytes) {
  cudaMemcpy(target, source, bytes, cudaMemcpyDefault);
  return finish();
}

EXPORT sum_uint32(Scratch scratch, const uint32_t* values, int rows, uint64_t* total) {
  *total = sum<uint64_t>(scratch, values, rows);
  return cudaGetLastError();
}

EXPORT filter_uint32(Scratch scratch,
                     const uint32_t* values,
                     const bool* mask,
                     int rows,
                     uint32_t* out,
                     int64_t* kept) {
  *kept = select(scratch, values, mask, rows, out);
  return cudaGetLastError();
}

EXPORT q6_float64(Scratch scratch,
                  const void* const* columns,
                  const double* limits,
                  int rows,
                  bool fused,
                  double* out) {
  return q6<double>(scratch, columns, limits, rows, fused, out);
}

EXPORT q6_int64(Scratch scratch,
                const void* const* columns,
                const double* limits,
                int rows,
                bool fused,
                double* out) {
  return q6<int64_t>(scratch, columns, limits, rows, fused, out);
}

EXPORT filter_cast_sort_sum(Scratch scratch,
                            const int32_t* values,
                            int rows,
                            double* sorted,
                            int64_t* kept,
                            double* total) {
  int32_t* selected = scratch.take<int32_t>(rows);
  double* cast = scratch.take<double>(rows);
  int* count = scratch.take<int>(1);
  cub::DeviceSelect::If(scratch.next, scratch.bytes, values, selected, count, rows,
                        [] __device__(int32_t x) { return x > 0; });
  *kept = fetch(count);
  thrust::transform(thrust::cuda::par_nosync, selected, selected + *kept, cast,
                    [] __device__(int32_t x) { return static_cast<double>(x); });
  cub::DeviceRadixSort::SortKeys(scratch.next, scratch.bytes, cast, sorted,
                                 static_cast<int>(*kept));
  *total = sum<double>(scratch, sorted, *kept);
  return cudaGetLastError();
}

EXPORT sort_uint32(Scratch scratch,
                   const uint32_t* keys,
                   const uint32_t* payload,
                   int rows,
                   uint32_t* sorted_keys,
                   uint32_t* sorted_payload) {
  return sort(scratch, keys, payload, rows, sorted_keys, sorted_payload);
}

EXPORT sort_uint64(Scratch scratch,
                   const uint64_t* keys,
                   const uint32_t* payload,
                   int rows,
                   uint64_t* sorted_keys,
                   uint32_t* sorted_payload) {
  return sort(scratch, keys, payload, rows, sorted_keys, sorted_payload);
}

EXPORT sum_by_key(Scratch scratch,
                  const uint64_t* keys,
                  const int32_t* values,
                  int rows,
                  uint64_t* group_keys,
                  int64_t* sums,
                  int64_t* groups) {
  uint64_t* sorted_keys = scratch.take<uint64_t>(rows);
  int32_t* sorted_values = scratch.take<int32_t>(rows);
  int* count = scratch.take<int>(1);
  cub::DeviceRadixSort::SortPairs(scratch.next, scratch.bytes, keys, sorted_keys, values,
                                  sorted_values, rows);
  const auto wide = thrust::make_transform_iterator(sorted_values, Widen());
  cub::DeviceReduce::ReduceByKey(scratch.next, scratch.bytes, sorted_keys, group_keys, wide, sums,
                                 count, cuda::std::plus<>(), rows);
  *groups = fetch(count);
  return cudaGetLastError();
}
