#include "host_memory.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <new>

#include "vulkan_columnar/vulkan_columnar.h"

namespace test {
namespace {

constinit Countdown countdown;
constinit std::atomic<std::int64_t> live = 0;

const void* module_of(const void* code) {
  Dl_info info{};
  dladdr(code, &info);
  return info.dli_fbase;
}

void* allocate(std::size_t size, std::align_val_t alignment) noexcept {
  void* memory = nullptr;
  const std::size_t multiple =
      std::max(static_cast<std::size_t>(alignment), alignof(std::max_align_t));
  live += posix_memalign(&memory, multiple, size) == 0 ? 1 : 0;
  return memory;
}

void* allocate_for(const void* caller, std::size_t size, std::align_val_t alignment) {
  const bool fails =
      countdown.is_running() && module_of(caller) == module_of(vc_version()) && countdown.fails();
  void* memory = fails ? nullptr : allocate(size, alignment);
  return memory != nullptr ? memory : throw std::bad_alloc();
}

void release(void* memory) {
  live -= memory != nullptr ? 1 : 0;
  std::free(memory);
}

}  // namespace

Countdown& host_allocations() {
  return countdown;
}

std::int64_t live_host_allocations() {
  return live;
}

}  // namespace test

void* operator new(std::size_t size) {
  return test::allocate_for(__builtin_return_address(0), size, {});
}
void* operator new(std::size_t size, std::align_val_t alignment) {
  return test::allocate_for(__builtin_return_address(0), size, alignment);
}
void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return test::allocate(size, {});
}
void* operator new(std::size_t size,
                   std::align_val_t alignment,
                   const std::nothrow_t& /*tag*/) noexcept {
  return test::allocate(size, alignment);
}
void operator delete(void* memory) noexcept {
  test::release(memory);
}
void operator delete(void* memory, std::size_t /*size*/) noexcept {
  test::release(memory);
}
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept {
  test::release(memory);
}
void operator delete(void* memory, std::size_t /*size*/, std::align_val_t /*alignment*/) noexcept {
  test::release(memory);
}
