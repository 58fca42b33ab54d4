// The C ABI as Python objects, and nothing more. The package's behaviour is written in Python.
#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "binding.h"

namespace {

template <typename Raw, void (*Release)(Raw*)>
struct Handle {
  std::shared_ptr<Raw> raw;

  // Calls a function whose last parameter receives the new handle.
  template <typename Function, typename... Args>
  static Handle from(Function function, Args... args) {
    Raw* out = nullptr;
    check(function(args..., &out));
    return {std::shared_ptr<Raw>(out, Release)};
  }
  [[nodiscard]] Raw* get() const { return raw.get(); }
};

using Context = Handle<VcContext, vc_release_context>;
using Column = Handle<VcColumn, vc_release_column>;
using Table = Handle<VcTable, vc_release_table>;
using Expr = Handle<VcExpr, vc_release_expr>;
using Plan = Handle<VcPlan, vc_release_plan>;
using Exprs = const std::vector<Expr>&;
using Fields = std::vector<std::pair<std::string, std::string>>;
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

template <typename Wrapper>
auto raw_handles(const std::vector<Wrapper>& wrappers) {
  std::vector<const typename decltype(Wrapper::raw)::element_type*> raws;
  raws.reserve(wrappers.size());
  for (const Wrapper& wrapper : wrappers) {
    raws.push_back(wrapper.get());
  }
  return raws;
}

std::vector<const char*> c_strings(const std::vector<std::string>& texts) {
  std::vector<const char*> strings(texts.size());
  std::ranges::transform(texts, strings.begin(), c_string);
  return strings;
}

template <typename Function, typename... Args>
std::string take_string(Function function, Args... args) {
  char* text = nullptr;
  check(function(args..., &text));
  return std::unique_ptr<char, decltype(&vc_free_string)>(text, vc_free_string).get();
}

// Arrow's PyCapsule protocol: the capsule owns a struct, and releases it unless it was moved away.
template <typename Struct>
constexpr const char* kCapsuleName = nullptr;
template <>
constexpr const char* kCapsuleName<ArrowSchema> = "arrow_schema";
template <>
constexpr const char* kCapsuleName<ArrowArray> = "arrow_array";
template <>
constexpr const char* kCapsuleName<ArrowArrayStream> = "arrow_array_stream";

template <typename Struct>
nb::capsule new_capsule() {
  return nb::capsule(new Struct{}, kCapsuleName<Struct>, [](void* pointer) noexcept {
    const std::unique_ptr<Struct> owned(static_cast<Struct*>(pointer));
    if (owned->release != nullptr) {
      owned->release(owned.get());
    }
  });
}

template <typename Struct>
Struct* inside(const nb::capsule& capsule) {
  if (PyCapsule_IsValid(capsule.ptr(), kCapsuleName<Struct>) == 0) {
    throw Failure{.status = VC_ERROR_INVALID_ARROW,
                  .message = std::string("expected a PyCapsule named ") + kCapsuleName<Struct>};
  }
  return static_cast<Struct*>(capsule.data());
}

// Runs Python's signal handlers. Taking the GIL can mean a wait, so it is done only now and then.
bool has_signal_raised(void* /*data*/) {
  thread_local auto due = std::chrono::steady_clock::now();
  if (std::chrono::steady_clock::now() < due) {
    return false;
  }
  const nb::gil_scoped_acquire held;
  due = std::chrono::steady_clock::now() + std::chrono::milliseconds(100);
  return PyErr_CheckSignals() != 0;
}

struct Device {
  std::string name, kind, driver, features, missing;
  std::uint64_t memory_bytes;
  bool is_chosen;
};

std::vector<Device> list_devices() {
  std::vector<Device> devices;
  const auto add = [](const VcDeviceInfo* info, void* list) {
    static_cast<std::vector<Device>*>(list)->emplace_back(info->name, info->kind, info->driver,
                                                          info->features, info->missing,
                                                          info->memory_bytes, info->is_chosen);
  };
  check(vc_list_devices(add, &devices));
  return devices;
}

void bind_context(nb::module_& module) {
  nb::class_<Device>(module, "Device")
      .def_ro("name", &Device::name)
      .def_ro("kind", &Device::kind)
      .def_ro("driver", &Device::driver)
      .def_ro("features", &Device::features)
      .def_ro("missing", &Device::missing)
      .def_ro("memory_bytes", &Device::memory_bytes)
      .def_ro("is_chosen", &Device::is_chosen);
  module.def("list_devices", list_devices, WithoutGil());
  nb::class_<VcContextInfo>(module, "ContextInfo")
      .def_ro("device", &VcContextInfo::device)
      .def_ro("driver", &VcContextInfo::driver)
      .def_ro("features", &VcContextInfo::features)
      .def_ro("why_no_gpu", &VcContextInfo::why_no_gpu)
      .def_ro("is_gpu", &VcContextInfo::is_gpu)
      .def_ro("memory_limit", &VcContextInfo::memory_limit)
      .def_ro("memory_in_use", &VcContextInfo::memory_in_use)
      .def_ro("memory_pooled", &VcContextInfo::memory_pooled)
      .def_ro("memory_spilled", &VcContextInfo::memory_spilled)
      .def_ro("kernels_compiled", &VcContextInfo::kernels_compiled)
      .def_ro("device_seconds", &VcContextInfo::device_seconds);

  nb::class_<Context>(module, "Context")
      .def_static(
          "create",
          [](const std::string& device, std::uint64_t memory_limit, std::uint32_t threads) {
            const VcContextOptions options{.size = sizeof(options),
                                           .device = c_string(device),
                                           .memory_limit = memory_limit,
                                           .threads = threads,
                                           .interrupt = has_signal_raised};
            return Context::from(vc_create_context, &options);
          },
          WithoutGil())
      .def(
          "info",
          [](const Context& self) {
            VcContextInfo info{.size = sizeof(info)};
            check(vc_context_info(self.get(), &info));
            return info;
          },
          nb::keep_alive<0, 1>())
      .def("set_timing", [](const Context& self, bool on) { check(vc_set_timing(self.get(), on)); })
      .def(
          "indices",
          [](const Context& self, const std::vector<std::optional<std::int64_t>>& rows) {
            std::vector<std::int64_t> values(rows.size());
            std::vector<std::uint8_t> validity((rows.size() / 8) + 1);
            for (std::size_t i = 0; i < rows.size(); ++i) {
              values[i] = rows[i].value_or(0);
              validity[i / 8] |= (rows[i].has_value() ? 1U : 0U) << (i % 8);
            }
            return Column::from(vc_create_column, self.get(), VC_INT64, values.size(),
                                values.data(), validity.data());
          },
          WithoutGil())
      .def("table",
           [](const Context& self, const std::vector<std::string>& names,
              const std::vector<Column>& columns) {
             return Table::from(vc_create_table, self.get(), c_strings(names).data(),
                                raw_handles(columns).data(),
                                std::min(names.size(), columns.size()));
           })
      .def(
          "collect",
          [](const Context& self, const Plan& plan) {
            return Table::from(vc_plan_collect, self.get(), plan.get());
          },
          WithoutGil())
      .def(
          "explain",
          [](const Context& self, const Plan& plan, bool code, bool analyze) {
            return take_string(vc_plan_explain, self.get(), plan.get(),
                               (code ? VC_EXPLAIN_CODE : 0) | (analyze ? VC_EXPLAIN_ANALYZE : 0));
          },
          WithoutGil());
}

void bind_arrow(nb::module_& module) {
  module.def("import_stream", [](const Context& context, const nb::capsule& capsule) {
    auto* stream = inside<ArrowArrayStream>(capsule);
    return without_gil([&] { return Table::from(vc_import_arrow_stream, context.get(), stream); });
  });
  module.def("scan_stream", [](const Context& context, const nb::capsule& capsule) {
    auto* stream = inside<ArrowArrayStream>(capsule);
    return without_gil([&] { return Plan::from(vc_plan_scan_arrow, context.get(), stream); });
  });
  module.def("import_batch", [](const Context& context, const nb::capsule& schema,
                                const nb::capsule& array) {
    const std::pair structs(inside<ArrowSchema>(schema), inside<ArrowArray>(array));
    return without_gil([&] {
      return Table::from(vc_import_arrow_batch, context.get(), structs.first, structs.second);
    });
  });
  module.def("export_schema", [](const Table& table) {
    nb::capsule schema = new_capsule<ArrowSchema>();
    check(vc_export_arrow_schema(table.get(), inside<ArrowSchema>(schema)));
    return schema;
  });
  module.def("export_stream", [](const Context& context, const Table& table) {
    nb::capsule capsule = new_capsule<ArrowArrayStream>();
    auto* stream = inside<ArrowArrayStream>(capsule);
    check(without_gil([&] { return vc_export_arrow_stream(context.get(), table.get(), stream); }));
    return capsule;
  });
  module.def("export_array", [](const Context& context, const Column& column) {
    const std::pair capsules(new_capsule<ArrowSchema>(), new_capsule<ArrowArray>());
    const std::pair structs(inside<ArrowSchema>(capsules.first),
                            inside<ArrowArray>(capsules.second));
    check(without_gil([&] {
      return vc_export_arrow(context.get(), column.get(), structs.first, structs.second);
    }));
    return capsules;
  });
}

VcColumnInfo info_of(const Column& column) {
  VcColumnInfo info{.size = sizeof(info)};
  check(vc_column_info(column.get(), &info));
  return info;
}

template <typename T>
nb::bytes to_bytes(const std::vector<T>& items) {
  return nb::bytes(items.data(), items.size() * sizeof(T));
}

void bind_data(nb::module_& module) {
  nb::class_<Column>(module, "Column")
      .def("rows", [](const Column& self) { return info_of(self).rows; })
      .def("type_name", [](const Column& self) { return vc_type_name(info_of(self).type); })
      .def("stored_bytes", [](const Column& self) { return info_of(self).stored_bytes; })
      .def("read",
           [](const Column& self, const Context& context, std::size_t value_bytes) {
             const std::uint64_t rows = info_of(self).rows;
             std::vector<std::uint8_t> values(rows * value_bytes);
             std::vector<std::uint8_t> validity((rows + 7) / 8);
             check(without_gil([&] {
               return vc_read_column(context.get(), self.get(), rows, values.data(),
                                     validity.data());
             }));
             return std::pair(to_bytes(values), to_bytes(validity));
           })
      .def("read_strings", [](const Column& self, const Context& context) {
        const std::uint64_t rows = info_of(self).rows;
        std::vector<std::int64_t> offsets(rows + 1);
        std::vector<std::uint8_t> validity((rows + 7) / 8);
        char* bytes = nullptr;
        check(without_gil([&] {
          return vc_read_strings(context.get(), self.get(), rows, offsets.data(), &bytes,
                                 validity.data());
        }));
        const std::unique_ptr<char, decltype(&vc_free_string)> owned(bytes, vc_free_string);
        return nb::make_tuple(to_bytes(offsets), nb::bytes(bytes, offsets.back()),
                              to_bytes(validity));
      });

  nb::class_<Table>(module, "Table")
      .def("rows",
           [](const Table& self) {
             std::uint64_t rows = 0;
             std::size_t columns = 0;
             check(vc_table_shape(self.get(), &rows, &columns));
             return rows;
           })
      .def("column",
           [](const Table& self, const std::string& name) {
             return Column::from(vc_table_column, self.get(), c_string(name));
           })
      .def("scan", [](const Table& self) { return Plan::from(vc_plan_scan, self.get()); });
}

void bind_expr(nb::module_& module) {
  nb::class_<VcScalar>(module, "Scalar")
      .def_static("of_int", vc_int)
      .def_static("of_uint", vc_uint)
      .def_static("of_float", vc_float)
      .def_static("of_bool", vc_bool)
      .def_static("of_date", vc_date)
      .def_static("of_units",
                  [](VcType type, std::uint64_t low, std::int64_t high) {
                    return VcScalar{
                        .type = type, .is_valid = true, .value = {.d = {.low = low, .high = high}}};
                  })
      .def_static(
          "of_bytes",
          [](VcType type, const nb::bytes& bytes) {
            return VcScalar{.type = type,
                            .is_valid = true,
                            .value = {.s = {.data = bytes.c_str(), .size = bytes.size()}}};
          },
          nb::keep_alive<0, 2>())
      .def_static("null", vc_null);

  nb::class_<Expr>(module, "Expr")
      .def_static(
          "column",
          [](const std::string& name) { return Expr::from(vc_expr_column, c_string(name)); })
      .def_static("literal",
                  [](const VcScalar& value) { return Expr::from(vc_expr_literal, value); })
      .def_static("call",
                  [](const std::string& function, Exprs arguments) {
                    return Expr::from(vc_expr_call, c_string(function),
                                      raw_handles(arguments).data(), arguments.size());
                  })
      .def_static("len", [] { return Expr::from(vc_expr_aggregate, VC_LEN, nullptr); })
      .def("round",
           [](const Expr& self, std::int32_t decimals, VcRounding mode) {
             return Expr::from(vc_expr_round, self.get(), decimals, mode);
           })
      .def("cast", [](const Expr& self, VcType type,
                      bool strict) { return Expr::from(vc_expr_cast, self.get(), type, strict); })
      .def("wrap",
           [](const Expr& self, VcType type) { return Expr::from(vc_expr_wrap, self.get(), type); })
      .def("quotient",
           [](const Expr& self, const Expr& divisor, std::int32_t scale, VcRounding mode) {
             return Expr::from(vc_expr_quotient, self.get(), divisor.get(), scale, mode);
           })
      .def("is_between",
           [](const Expr& self, const Expr& lower, const Expr& upper, VcClosed closed) {
             return Expr::from(vc_expr_is_between, self.get(), lower.get(), upper.get(), closed);
           })
      .def("is_in",
           [](const Expr& self, const std::vector<VcScalar>& members) {
             return Expr::from(vc_expr_is_in, self.get(), members.data(), members.size());
           })
      .def("aggregate",
           [](const Expr& self, VcAggregate aggregate) {
             return Expr::from(vc_expr_aggregate, aggregate, self.get());
           })
      .def("var", [](const Expr& self,
                     std::uint32_t ddof) { return Expr::from(vc_expr_var, self.get(), ddof); })
      .def("std", [](const Expr& self,
                     std::uint32_t ddof) { return Expr::from(vc_expr_std, self.get(), ddof); })
      .def("corr",
           [](const Expr& self, const Expr& other) {
             return Expr::from(vc_expr_corr, self.get(), other.get());
           })
      .def("quantile",
           [](const Expr& self, double quantile, VcInterpolation interpolation) {
             return Expr::from(vc_expr_quantile, self.get(), quantile, interpolation);
           })
      .def("cum_sum", [](const Expr& self) { return Expr::from(vc_expr_cum_sum, self.get()); })
      .def("alias",
           [](const Expr& self, const std::string& name) {
             return Expr::from(vc_expr_alias, self.get(), c_string(name));
           })
      .def("to_string",
           [](const Expr& self) { return take_string(vc_expr_to_string, self.get()); });
}

Fields fields_of(const Plan& plan) {
  std::size_t count = 0;
  check(vc_plan_width(plan.get(), &count));
  Fields fields;
  for (std::size_t i = 0; i < count; ++i) {
    const char* name = nullptr;
    VcType type = VC_NULL;
    check(vc_plan_field(plan.get(), i, &name, &type));
    fields.emplace_back(name, vc_type_name(type));
  }
  return fields;
}

Plan join(const Plan& left,
          const Plan& right,
          Exprs left_keys,
          Exprs right_keys,
          VcJoinKind kind,
          VcJoinOrder order,
          VcCoalesce coalesce,
          bool nulls_equal,
          const std::string& suffix,
          const std::optional<Expr>& condition) {
  const VcJoinOptions options{.size = sizeof(options),
                              .kind = kind,
                              .order = order,
                              .coalesce = coalesce,
                              .nulls_equal = nulls_equal,
                              .suffix = c_string(suffix),
                              .condition = condition ? condition->get() : nullptr};
  return Plan::from(vc_plan_join, left.get(), right.get(), raw_handles(left_keys).data(),
                    raw_handles(right_keys).data(), std::min(left_keys.size(), right_keys.size()),
                    &options);
}

void bind_plan(nb::module_& module) {
  nb::class_<Plan>(module, "Plan")
      .def("fields", fields_of)
      .def("select",
           [](const Plan& self, Exprs exprs) {
             return Plan::from(vc_plan_select, self.get(), raw_handles(exprs).data(), exprs.size());
           })
      .def("with_columns",
           [](const Plan& self, Exprs exprs) {
             return Plan::from(vc_plan_with_columns, self.get(), raw_handles(exprs).data(),
                               exprs.size());
           })
      .def("with_row_index",
           [](const Plan& self, const std::string& name) {
             return Plan::from(vc_plan_with_row_index, self.get(), c_string(name));
           })
      .def("filter",
           [](const Plan& self, const Expr& predicate) {
             return Plan::from(vc_plan_filter, self.get(), predicate.get());
           })
      .def("slice",
           [](const Plan& self, std::int64_t offset, std::uint64_t length) {
             return Plan::from(vc_plan_slice, self.get(), offset, length);
           })
      .def("gather",
           [](const Plan& self, const Column& indices) {
             return Plan::from(vc_plan_gather, self.get(), indices.get());
           })
      .def_static("concat",
                  [](const std::vector<Plan>& inputs) {
                    return Plan::from(vc_plan_concat, raw_handles(inputs).data(), inputs.size());
                  })
      .def("group_by",
           [](const Plan& self, Exprs keys, Exprs aggregates, bool maintain_order) {
             return Plan::from(vc_plan_group_by, self.get(), raw_handles(keys).data(), keys.size(),
                               raw_handles(aggregates).data(), aggregates.size(), maintain_order);
           })
      .def("group_head",
           [](const Plan& self, Exprs keys, std::uint64_t rows, bool maintain_order) {
             return Plan::from(vc_plan_group_head, self.get(), raw_handles(keys).data(),
                               keys.size(), rows, maintain_order);
           })
      .def("unique",
           [](const Plan& self, const std::vector<std::string>& names, VcKeep keep,
              bool maintain_order) {
             return Plan::from(vc_plan_unique, self.get(), c_strings(names).data(), names.size(),
                               keep, maintain_order);
           })
      .def("join", join, nb::arg(), nb::arg(), nb::arg(), nb::arg("kind"), nb::arg("order"),
           nb::arg("coalesce"), nb::arg("nulls_equal"), nb::arg("suffix"),
           nb::arg("condition").none())
      .def("sort", [](const Plan& self, const std::vector<std::pair<Expr, VcOrder>>& keys) {
        std::vector<const VcExpr*> exprs;
        std::vector<VcOrder> orders;
        for (const auto& [expr, order] : keys) {
          exprs.push_back(expr.get());
          orders.push_back(order);
        }
        return Plan::from(vc_plan_sort, self.get(), exprs.data(), orders.data(), keys.size());
      });
}

void translate_failure(const std::exception_ptr& exception, void* /*payload*/) {
  try {
    std::rethrow_exception(exception);
  } catch (const Failure& failure) {
    if (failure.status == VC_ERROR_INTERRUPTED) {
      return;  // The signal's handler has set the exception.
    }
    const nb::object error =
        nb::module_::import_("vulkan_columnar._errors")
            .attr("from_status")(failure.status,
                                 nb::bytes(failure.message.data(), failure.message.size()));
    PyErr_SetObject(error.type().ptr(), error.ptr());
  }
}

}  // namespace

NB_MODULE(_native, module) {
  // A table may still be alive at exit, and that is no fault of its owner's.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate_failure);
  module.def("version", vc_version);
  module.def("type_named", [](const std::string& name) {
    VcType type = VC_NULL;
    check(vc_type_named(c_string(name), &type));
    return type;
  });
  bind_context(module);
  bind_arrow(module);
  bind_data(module);
  bind_expr(module);
  bind_plan(module);
  bind_vector(module);
}
