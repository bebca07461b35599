#pragma once

#include <cstddef>
#include <cstring>
#include <type_traits>

// Lets one binary use the widest vector instructions of whichever processor it runs on.
namespace wattbench::npb {

/// How many doubles a vector holds, as a type.
template <std::size_t Count>
using Lanes = std::integral_constant<std::size_t, Count>;

template <typename Value, std::size_t Count>
using Vector [[gnu::vector_size(Count * sizeof(Value))]] = Value;

template <std::size_t Count, typename Value>
Vector<Value, Count> load(const Value* values) {
  Vector<Value, Count> vector;
  std::memcpy(&vector, values, sizeof vector);
  return vector;
}

template <typename Value, typename Values>
void store(Value* values, Values vector) {
  std::memcpy(values, &vector, sizeof vector);
}

template <typename Body>
[[gnu::flatten]] void on_any_processor(const Body& body) {
  body(Lanes<2>{});
}

#ifdef __x86_64__
template <typename Body>
[[gnu::flatten, gnu::target("avx2,fma")]] void on_avx2(const Body& body) {
  body(Lanes<4>{});
}

template <typename Body>
[[gnu::flatten, gnu::target("avx512f,avx512dq,avx512vl,fma")]] void on_avx512(const Body& body) {
  body(Lanes<8>{});
}
#endif

/// Calls `body(Lanes<N>{})`, which is inlined and compiled for this processor's vectors. Call it inside a
/// parallel region, since a region within `body` would be compiled without those instructions.
template <typename Body>
void on_widest_vectors(const Body& body) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl")) {
    on_avx512(body);
    return;
  }
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    on_avx2(body);
    return;
  }
#endif
  on_any_processor(body);
}

/// Calls `on_widest_vectors` on every thread. `body` divides its loops with `#pragma omp for`.
template <typename Body>
void in_parallel(const Body& body) {
#pragma omp parallel
  on_widest_vectors(body);
}

}  // namespace wattbench::npb
