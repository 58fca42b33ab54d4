// The vector kernels on Python's buffers. A short call takes a fraction of a microsecond, which
// leaves no room for a layer of Python.
#include <nanobind/stl/string.h>

#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <optional>
#include <string_view>
#include <utility>

#include "binding.h"

namespace {

// Shorter work is over before another thread could take the lock.
constexpr std::size_t kLongEnoughToRelease = 1 << 14;

[[noreturn]] void refuse(VcStatus status, std::string_view name, const std::string& reason) {
  throw Failure{.status = status, .message = "`" + std::string(name) + "` " + reason};
}

class View {
 public:
  View(nb::handle object, const char* name, int flags) : name_(name) {
    if (PyObject_GetBuffer(object.ptr(), &view_, flags) != 0) {
      const nb::python_error error;
      refuse(VC_ERROR_TYPE_MISMATCH, name,
             std::string("is not a usable buffer: ") + nb::str(error.value()).c_str());
    }
  }
  ~View() { PyBuffer_Release(&view_); }
  View(const View&) = delete;
  View& operator=(const View&) = delete;

  [[nodiscard]] void* data() const { return view_.buf; }
  [[nodiscard]] std::size_t bytes() const { return view_.len; }
  [[nodiscard]] std::size_t count() const { return view_.len / view_.itemsize; }
  [[nodiscard]] bool is_scalar() const { return view_.ndim == 0; }

  [[nodiscard]] VcType type() const {
    std::string_view code = view_.format;
    code.remove_prefix(code.size() == 2 && std::strchr("@=<", code[0]) != nullptr ? 1 : 0);
    const int step = std::countr_zero(static_cast<std::size_t>(view_.itemsize));
    if (view_.ndim == 1 && code.size() == 1) {
      switch (code[0]) {
        case 'b':
        case 'h':
        case 'i':
        case 'l':
        case 'q':
          return VC_INT8 + step;
        case 'B':
        case 'H':
        case 'I':
        case 'L':
        case 'Q':
          return VC_UINT8 + step;
        case 'f':
          return VC_FLOAT32;
        case 'd':
          return VC_FLOAT64;
        default:
          break;
      }
    }
    refuse(VC_ERROR_TYPE_MISMATCH, name_,
           "must hold numbers in one dimension, and has the format '" + std::string(view_.format) +
               "' in " + std::to_string(view_.ndim));
  }

  void require(VcType wanted, std::size_t elements) const {
    if (type() != wanted) {
      refuse(VC_ERROR_TYPE_MISMATCH, name_,
             std::string("must be ") + vc_type_name(wanted) + ", not " + vc_type_name(type()));
    }
    if (count() != elements) {
      refuse(VC_ERROR_LENGTH_MISMATCH, name_,
             "has " + std::to_string(count()) + " elements, not " + std::to_string(elements));
    }
  }

 private:
  Py_buffer view_{};
  const char* name_;
};

constexpr int kReadable = PyBUF_ND | PyBUF_FORMAT;

struct Output : View {
  Output(nb::handle object, VcType type, std::size_t elements)
      : View(object, "out", kReadable | PyBUF_WRITABLE) {
    require(type, elements);
  }
};

struct Bitmap : View {
  Bitmap(nb::handle object, const char* name, std::size_t bits)
      : View(object, name, PyBUF_WRITABLE) {
    if (bytes() / 8 < vc_bitmap_words(bits)) {
      refuse(VC_ERROR_LENGTH_MISMATCH, name,
             "has " + std::to_string(bytes()) + " bytes, and needs " +
                 std::to_string(8 * vc_bitmap_words(bits)));
    }
  }
  [[nodiscard]] std::uint64_t* words() const { return static_cast<std::uint64_t*>(data()); }
};

// The bits of a number as an element of `type`.
std::uint64_t element_bits(nb::handle number, VcType type, const char* name) {
  const auto unfit = [&](VcStatus status) {
    PyErr_Clear();
    refuse(status, name,
           std::string("is ") + nb::repr(number).c_str() + ", which is no " + vc_type_name(type));
  };
  if (type >= VC_FLOAT32) {
    const double real = PyFloat_AsDouble(number.ptr());
    const auto narrow = static_cast<float>(real);
    if (PyErr_Occurred() != nullptr ||
        (type == VC_FLOAT32 && std::isinf(narrow) != std::isinf(real))) {
      unfit(VC_ERROR_OVERFLOW);
    }
    return type == VC_FLOAT32 ? std::bit_cast<std::uint32_t>(narrow)
                              : std::bit_cast<std::uint64_t>(real);
  }
  const nb::object integer = nb::steal(PyNumber_Index(number.ptr()));
  if (!integer.is_valid()) {
    unfit(VC_ERROR_TYPE_MISMATCH);
  }
  const bool is_signed = type < VC_UINT8;
  const std::uint64_t bits =
      is_signed ? PyLong_AsLongLong(integer.ptr()) : PyLong_AsUnsignedLongLong(integer.ptr());
  const std::uint64_t largest = ~std::uint64_t{0} >> (64 - (8 << ((type - VC_INT8) % 4)));
  if (PyErr_Occurred() != nullptr || bits + (is_signed ? (largest / 2) + 1 : 0) > largest) {
    unfit(VC_ERROR_OVERFLOW);
  }
  return bits;
}

// Two arrays of one type, or an array and a number on either side.
class Operands {
 public:
  Operands(nb::handle a, nb::handle b) : left_(a, "left"), right_(b, "right") {
    const std::optional<View>& array = left_.array ? left_.array : right_.array;
    if (!array) {
      refuse(VC_ERROR_INVALID_ARGUMENT, "left", "or `right` must be an array");
    }
    type = array->type();
    count = array->count();
    if (!left_.array) {
      shape = VC_SCALAR_ARRAY;
      left_.bits = element_bits(a, type, "left");
    } else if (!right_.array) {
      shape = VC_ARRAY_SCALAR;
      right_.bits = element_bits(b, type, "right");
    } else {
      right_.array->require(type, count);
    }
  }

  // Calls a kernel whose parameters begin as those of vc_vector_arith do.
  template <typename Kernel, typename... Outputs>
  void run(Kernel kernel, std::int32_t op, Outputs... outputs) const {
    run_briefly(count, [&] {
      return kernel(op, type, shape, left_.data(), right_.data(), count, outputs...);
    });
  }

  template <typename Call>
  static void run_briefly(std::size_t elements, const Call& call) {
    check(elements < kLongEnoughToRelease ? call() : without_gil(call));
  }

  VcType type = VC_NULL;
  std::size_t count = 0;
  VcShape shape = VC_ARRAY_ARRAY;

 private:
  struct Side {
    Side(nb::handle object, const char* name) {
      if (!PyLong_CheckExact(object.ptr()) && !PyFloat_CheckExact(object.ptr()) &&
          array.emplace(object, name, kReadable).is_scalar()) {
        array.reset();
      }
    }
    [[nodiscard]] const void* data() const { return array ? array->data() : &bits; }

    std::optional<View> array;
    std::uint64_t bits = 0;
  };

  Side left_;
  Side right_;
};

void compute(VcArith op, nb::handle left, nb::handle right, nb::handle out) {
  const Operands operands(left, right);
  operands.run(vc_vector_arith, op, Output(out, operands.type, operands.count).data());
}

}  // namespace

void bind_vector(nb::module_& module) {
  using nb::literals::operator""_a;
  VcComparison comparison = VC_EQ;
  for (const char* name : {"eq", "ne", "lt", "le", "gt", "ge"}) {
    module.def(
        name,
        [op = comparison++](nb::handle left, nb::handle right, nb::handle bitmap) {
          const Operands operands(left, right);
          operands.run(vc_vector_compare, op, Bitmap(bitmap, "bitmap", operands.count).words());
        },
        "left"_a, "right"_a, "bitmap"_a);
  }
  VcArith arithmetic = VC_ADD;
  for (const char* name : {"add", "sub", "mul", "div", "rem", "mod", "floor_div"}) {
    const VcArith op = arithmetic++;
    module.def(
        name,
        [op](nb::handle left, nb::handle right, nb::handle out) { compute(op, left, right, out); },
        "left"_a, "right"_a, "out"_a);
    if (op < VC_DIV) {
      continue;
    }
    module.def((std::string("guarded_") + name).c_str(),
               [op](nb::handle left, nb::handle right, nb::handle out, nb::handle guards) {
                 const Operands operands(left, right);
                 operands.run(
                     vc_vector_guarded, op,
                     Output(out, op == VC_DIV ? VC_FLOAT64 : operands.type, operands.count).data(),
                     Bitmap(guards, "guards", operands.count).words());
               },
               "left"_a, "right"_a, "out"_a, "guards"_a);
  }
  module.def(
      "negate",
      [](nb::handle values, nb::handle out) {
        const View input(values, "values", kReadable);
        const VcType type = input.type();
        const Output output(out, type, input.count());
        Operands::run_briefly(input.count(), [&] {
          return vc_vector_negate(type, input.data(), input.count(), output.data());
        });
      },
      "values"_a, "out"_a);
  module.def("bitmap_words", vc_bitmap_words, "count"_a);
  module.def("target_name", vc_vector_target_name);
  module.def("target", vc_vector_target);
  module.def(
      "set_target", [](const std::string& name) { check(vc_vector_set_target(c_string(name))); },
      "name"_a);
}
