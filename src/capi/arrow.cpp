#include <functional>

#include "capi/boundary.h"
#include "core/arrow_export.h"
#include "core/arrow_import.h"

using namespace vc;
using namespace vc::capi;

namespace {

// The array is taken over last, so that any failure leaves it with the caller.
template <typename Wrap>
auto import_array(const EnginePtr& engine,
                  const ArrowSchema* schema,
                  ArrowArray* array,
                  const Wrap& wrap) {
  ArrowImporter importer(required(schema, "schema"));
  importer.add(required(array, "array"));
  auto* handle = publish(wrap(engine->upload(importer.table())));
  importer.adopt(*array);
  return handle;
}

ColumnReader reader_of(const EnginePtr& engine) {
  return std::bind_front(&Backend::read, engine->backend.get());
}

}  // namespace

VcStatus vc_import_arrow(VcContext* context,
                         const ArrowSchema* schema,
                         ArrowArray* array,
                         VcColumn** out) {
  return produce(out, [&] {
    const EnginePtr& engine = engine_of(context);
    if (is_arrow_struct(required(schema, "schema"))) {
      fail(ErrorKind::Unsupported,
           "a struct is not a column; import it with vc_import_arrow_batch");
    }
    return import_array(engine, schema, array, [&](const Table& table) {
      return VcColumn{
          .engine = engine, .column = table.columns[0], .field = table.schema.fields[0]};
    });
  });
}

VcStatus vc_import_arrow_batch(VcContext* context,
                               const ArrowSchema* schema,
                               ArrowArray* array,
                               VcTable** out) {
  return produce(out, [&] {
    const EnginePtr& engine = engine_of(context);
    return import_array(engine, schema, array, [&](Table table) {
      return VcTable{.engine = engine, .table = std::move(table)};
    });
  });
}

VcStatus vc_import_arrow_stream(VcContext* context, ArrowArrayStream* stream, VcTable** out) {
  return produce(out, [&] {
    const EnginePtr& engine = engine_of(context);
    VcTable* table =
        publish(VcTable{.engine = engine,
                        .table = engine->upload(ArrowImporter::read(required(stream, "stream")))});
    stream->release(stream);
    return table;
  });
}

VcStatus vc_export_arrow(VcContext* context,
                         const VcColumn* column,
                         ArrowSchema* schema,
                         ArrowArray* array) {
  return guarded([&] {
    const EnginePtr& engine = engine_of(context);
    const VcColumn& source = live(column, "column", engine);
    required(schema, "schema");
    required(array, "array");
    ArrowSchema exported{};
    export_field(source.field, exported);
    try {
      export_column(source.column, reader_of(engine), *array);
    } catch (...) {
      exported.release(&exported);
      throw;
    }
    *schema = exported;
  });
}

VcStatus vc_export_arrow_schema(const VcTable* table, ArrowSchema* out) {
  return guarded([&] { export_schema(live(table, "table").table.schema, required(out, "out")); });
}

VcStatus vc_export_arrow_stream(VcContext* context, const VcTable* table, ArrowArrayStream* out) {
  return guarded([&] {
    const EnginePtr& engine = engine_of(context);
    export_stream(live(table, "table", engine).table, reader_of(engine), required(out, "out"));
  });
}
