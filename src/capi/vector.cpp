#include "cpu/vector.h"

#include "capi/boundary.h"
#include "core/bitmap.h"
#include "cpu/kernels/kernels.h"
#include "cpu/kernels/target.h"
#include "cpu/string_comparison.h"

using namespace vc;
using namespace vc::capi;

namespace {

VcShape shape_from(VcShape shape) {
  return static_cast<VcShape>(choice(shape, VC_SCALAR_ARRAY + 1, "VcShape"));
}

// A buffer of the caller's, checked as far as a pointer can be.
struct Buffer {
  Buffer(const void* data, std::size_t count, unsigned element_bytes, std::string_view argument)
      : begin(reinterpret_cast<std::uintptr_t>(data)),
        bytes(count * element_bytes),
        width(element_bytes),
        name(argument) {
    if (count > kMaxRows) {
      fail(ErrorKind::Unsupported, "`{}` may have at most 2^48 elements, not {}", name, count);
    }
    if (count != 0 && data == nullptr) {
      fail(ErrorKind::InvalidArgument, "`{}` is null", name);
    }
    if (count != 0 && !is_aligned_to(data, width)) {
      fail(ErrorKind::InvalidArgument, "`{}` is not aligned to its elements of {} bytes", name,
           width);
    }
  }

  static Buffer of_bits(const std::uint64_t* words, std::size_t count, std::string_view argument) {
    Buffer buffer(words, vc_bitmap_words(count), sizeof(*words), argument);
    buffer.width = 0;
    return buffer;
  }

  void require_apart(const Buffer& other) const {
    if (begin < other.begin + other.bytes && other.begin < begin + bytes &&
        (begin != other.begin || bytes != other.bytes || width != other.width)) {
      fail(ErrorKind::InvalidArgument, "`{}` overlaps `{}` without being the same array", name,
           other.name);
    }
  }

  std::uintptr_t begin;
  std::size_t bytes;
  unsigned width;
  std::string_view name;
};

Type numeric_type_from(VcType given) {
  const DataType& type = type_from(given);
  if (!type.is_integer() && !type.is_float()) {
    fail(ErrorKind::TypeMismatch, "the vector kernels need numbers, not {}", type);
  }
  return type.primitive;
}

std::array<cpu::VectorOperand, 2> operands_from(Type type,
                                                VcShape shape,
                                                const void* left,
                                                const void* right,
                                                std::size_t count,
                                                std::initializer_list<Buffer> outputs) {
  const auto operand = [&](const void* data, bool is_scalar, std::string_view name) {
    const Buffer buffer(data, is_scalar && count != 0 ? 1 : count, byte_width(type), name);
    for (const Buffer& output : outputs) {
      output.require_apart(buffer);
    }
    return cpu::VectorOperand{static_cast<const std::uint8_t*>(data), is_scalar};
  };
  return {operand(left, shape_from(shape) == VC_SCALAR_ARRAY, "left"),
          operand(right, shape == VC_ARRAY_SCALAR, "right")};
}

cpu::Strings strings_from(const VcStrings& strings, bool is_scalar, std::size_t count) {
  if (strings.offset_size != 4 && strings.offset_size != 8) {
    fail(ErrorKind::InvalidArgument, "`offset_size` is {} and must be 4 or 8", strings.offset_size);
  }
  const Buffer checked(strings.offsets, count, strings.offset_size, "offsets");
  return {.offsets = static_cast<const std::uint8_t*>(strings.offsets),
          .offset_width = checked.width,
          .bytes = static_cast<const std::uint8_t*>(strings.bytes),
          .is_scalar = is_scalar};
}

bool divides(Function function) {
  return info(function).signature != Signature::Numeric;
}

}  // namespace

size_t vc_bitmap_words(size_t count) {
  return ceil_div(count, 64);
}

void vc_bitmap_clear_tail(uint64_t* bitmap, size_t count) {
  if (count % 64 != 0) {
    bitmap[count / 64] &= low_bits(count % 64);
  }
}

VcStatus vc_vector_compare(VcComparison op,
                           VcType type,
                           VcShape shape,
                           const void* left,
                           const void* right,
                           size_t count,
                           uint64_t* bitmap) {
  return guarded([&] {
    const Type numbers = numeric_type_from(type);
    cpu::map_vectors(operands_from(numbers, shape, left, right, count,
                                   {Buffer::of_bits(bitmap, count, "bitmap")}),
                     byte_width(numbers), count,
                     {.kernel = cpu::comparison_kernel(comparison_from(op), numbers),
                      .width = 0,
                      .data = reinterpret_cast<std::uint8_t*>(bitmap)});
  });
}

VcStatus vc_vector_arith(VcArith op,
                         VcType type,
                         VcShape shape,
                         const void* left,
                         const void* right,
                         size_t count,
                         void* out) {
  return guarded([&] {
    const Type numbers = numeric_type_from(type);
    const Function function = arithmetic_from(op);
    const unsigned width = byte_width(numbers);
    if (is_integer(numbers) && divides(function)) {
      fail(ErrorKind::TypeMismatch, "{} of {} needs guards, for the divisors that are 0",
           info(function).name, numbers);
    }
    cpu::map_vectors(
        operands_from(numbers, shape, left, right, count, {Buffer(out, count, width, "out")}),
        width, count,
        {cpu::function_kernel(function, numbers), width, static_cast<std::uint8_t*>(out)});
  });
}

VcStatus vc_vector_negate(VcType type, const void* values, size_t count, void* out) {
  return guarded([&] {
    const Type numbers = numeric_type_from(type);
    const unsigned width = byte_width(numbers);
    Buffer(out, count, width, "out").require_apart({values, count, width, "values"});
    const cpu::VectorOperand operand{.data = static_cast<const std::uint8_t*>(values)};
    cpu::map_vectors({&operand, 1}, width, count,
                     {cpu::arithmetic_kernel(Function::Negate, numbers), width,
                      static_cast<std::uint8_t*>(out)});
  });
}

VcStatus vc_vector_guarded(VcArith op,
                           VcType type,
                           VcShape shape,
                           const void* left,
                           const void* right,
                           size_t count,
                           void* out,
                           uint64_t* guards) {
  return guarded([&] {
    const Type numbers = numeric_type_from(type);
    const Function function = arithmetic_from(op);
    if (!is_integer(numbers) || !divides(function)) {
      fail(ErrorKind::TypeMismatch, "only a division of integers takes guards, not {} of {}",
           info(function).name, numbers);
    }
    const unsigned width = byte_width(function == Function::Divide ? Type::Float64 : numbers);
    const Buffer results(out, count, width, "out");
    const Buffer bits = Buffer::of_bits(guards, count, "guards");
    bits.require_apart(results);
    cpu::divide_vectors(
        operands_from(numbers, shape, left, right, count, {results, bits}), numbers, count,
        {cpu::division_kernel(function, numbers), width, static_cast<std::uint8_t*>(out)},
        reinterpret_cast<std::uint8_t*>(guards));
  });
}

VcStatus vc_vector_compare_strings(VcComparison op,
                                   VcShape shape,
                                   VcStrings left,
                                   VcStrings right,
                                   size_t count,
                                   uint64_t* bitmap) {
  return guarded([&] {
    Buffer::of_bits(bitmap, count, "bitmap");
    cpu::compare_strings(comparison_from(op),
                         strings_from(left, shape_from(shape) == VC_SCALAR_ARRAY, count),
                         strings_from(right, shape == VC_ARRAY_SCALAR, count), count, bitmap);
  });
}

const char* vc_vector_target_name(size_t index) {
  const auto names = cpu::target_names();
  return index < names.size() ? names[index] : nullptr;
}

const char* vc_vector_target() {
  return cpu::current_target();
}

VcStatus vc_vector_set_target(const char* name) {
  return guarded([&] { cpu::set_target(text(name, "name")); });
}
