// Columns from and to the caller's own buffers, which are laid out as Arrow's.
#include "capi/boundary.h"
#include "capi/handles.h"
#include "core/strings.h"

using namespace vc;
using namespace vc::capi;

namespace {

VcColumn* copy_in(const EnginePtr& engine,
                  const DataType& type,
                  const std::string& format,
                  std::uint64_t rows,
                  std::vector<const void*> buffers) {
  if (rows > kMaxRows) {
    fail(ErrorKind::Unsupported, "a column may have at most 2^48 rows");
  }
  const ArrowSchema schema{
      .format = format.c_str(), .flags = ARROW_FLAG_NULLABLE, .release = [](ArrowSchema*) {}};
  const ArrowArray array{.length = static_cast<std::int64_t>(rows),
                         .null_count = -1,
                         .n_buffers = type == Type::Null ? 0 : std::ssize(buffers),
                         .buffers = buffers.data(),
                         .release = [](ArrowArray*) {}};
  ColumnImporter importer(&schema);
  importer.add(&array);
  return publish(
      VcColumn{.engine = engine,
               .column = engine->upload(importer.finish(nullptr, engine->import_options())),
               .field = {.name = "", .type = type}});
}

const VcColumn& readable(const EnginePtr& engine,
                         const VcColumn* column,
                         std::uint64_t capacity,
                         bool wants_text) {
  const VcColumn& source = live(column, "column", engine);
  if (capacity < source.column.rows) {
    fail(ErrorKind::LengthMismatch, "the column has {} rows and the buffers hold {}",
         source.column.rows, capacity);
  }
  if (source.field.type.is_text() != wants_text) {
    fail(ErrorKind::TypeMismatch, "read a column of {} with {}", source.field.type,
         wants_text ? "vc_read_column" : "vc_read_strings");
  }
  return source;
}

}  // namespace

VcStatus vc_create_column(VcContext* context,
                          VcType type,
                          uint64_t rows,
                          const void* values,
                          const uint8_t* validity,
                          VcColumn** out) {
  return produce(out, [&] {
    const EnginePtr& engine = engine_of(context);
    const DataType& chosen = type_from(type);
    if (chosen.is_text()) {
      fail(ErrorKind::TypeMismatch, "create a column of {} with vc_create_strings", chosen);
    }
    if (rows != 0 && chosen != Type::Null) {
      required(static_cast<const std::uint8_t*>(values), "values");
    }
    return copy_in(engine, chosen, chosen.arrow_format(), rows, {validity, values});
  });
}

VcStatus vc_create_strings(VcContext* context,
                           VcType type,
                           uint64_t rows,
                           const int64_t* offsets,
                           const char* bytes,
                           const uint8_t* validity,
                           VcColumn** out) {
  return produce(out, [&] {
    const EnginePtr& engine = engine_of(context);
    const DataType& chosen = type_from(type);
    if (!chosen.is_text()) {
      fail(ErrorKind::TypeMismatch, "create a column of {} with vc_create_column", chosen);
    }
    return copy_in(engine, chosen, chosen.kind == Kind::String ? "U" : "Z", rows,
                   {validity, items(offsets, rows, "offsets").data(), bytes});
  });
}

void vc_release_column(VcColumn* column) {
  release(column);
}

VcStatus vc_column_info(const VcColumn* column, VcColumnInfo* info) {
  return guarded([&] {
    const Column& data = live(column, "column").column;
    const DataType& type = column->field.type;
    const auto bound = [&](Int128 value) {
      return to_c(has_range(data.type) && !data.strings && !data.high
                      ? Literal::of_units(type, value)
                      : Literal::null(type));
    };
    std::uint64_t bytes = data.storage->bytes() + (data.high ? data.high->storage->bytes() : 0);
    if (const StringsPtr& strings = data.strings) {
      bytes += strings->bytes.storage->bytes() + strings->begins.storage->bytes() +
               strings->ends.storage->bytes();
    }
    sized(info, "info") = {.size = sizeof(VcColumnInfo),
                           .type = to_c(type),
                           .rows = data.rows,
                           .stored_bytes = bytes,
                           .may_have_nulls = data.statistics.may_have_nulls,
                           .lower_bound = bound(data.statistics.range.min),
                           .upper_bound = bound(data.statistics.range.max)};
  });
}

VcStatus vc_read_column(VcContext* context,
                        const VcColumn* column,
                        uint64_t capacity,
                        void* values,
                        uint8_t* validity) {
  return guarded([&] {
    const EnginePtr& engine = engine_of(context);
    const VcColumn& source = readable(engine, column, capacity, false);
    const bool is_converted = source.field.type.is_decimal() && values != nullptr;
    engine->backend->read(source.column,
                          is_converted ? nullptr : static_cast<std::uint8_t*>(values), validity);
    if (is_converted) {
      const LaidOut decimals = engine->read(source.column, source.field.type);
      std::memcpy(values, decimals.buffers[1], decimals.rows * sizeof(Int128));
    }
  });
}

VcStatus vc_read_strings(VcContext* context,
                         const VcColumn* column,
                         uint64_t capacity,
                         int64_t* offsets,
                         char** bytes,
                         uint8_t* validity) {
  return guarded([&] {
    const EnginePtr& engine = engine_of(context);
    const VcColumn& source = readable(engine, column, capacity, true);
    required(offsets, "offsets");
    required(bytes, "bytes");
    engine->backend->read(source.column, nullptr, validity);
    const LaidOut strings = engine->read(source.column, source.field.type);
    std::memcpy(offsets, strings.buffers[1], (strings.rows + 1) * sizeof(*offsets));
    *bytes =
        to_c(std::string_view(static_cast<const char*>(strings.buffers[2]), offsets[strings.rows]));
  });
}
