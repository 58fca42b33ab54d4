#include <functional>

#include "capi/boundary.h"
#include "core/arrow/export.h"
#include "core/arrow/stream.h"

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
  auto* handle = publish(wrap(importer.table(engine->import_options())));
  importer.adopt(*array);
  return handle;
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
                        .table = read_whole(required(stream, "stream"), engine->import_options())});
    stream->release(stream);
    return table;
  });
}

VcStatus vc_plan_scan_arrow(VcContext* context, ArrowArrayStream* stream, VcPlan** out) {
  return produce(out, [&] {
    const EnginePtr& engine = engine_of(context);
    const Backend& backend = *engine->backend;
    const auto source =
        std::make_shared<TableStream>(required(stream, "stream"), engine->import_options(),
                                      std::clamp<std::uint64_t>(backend.info().memory_limit / 4, 1,
                                                                backend.tuning().stream_bytes));
    VcPlan* plan = publish(VcPlan{.engine = engine, .plan = stream_plan(source)});
    source->adopt(*stream);
    return plan;
  });
}

VcStatus vc_export_arrow(VcContext* context,
                         const VcColumn* column,
                         ArrowSchema* schema,
                         ArrowArray* array) {
  return guarded([&] {
    const EnginePtr& engine = engine_of(context);
    const VcColumn& source = live(column, "column", engine);
    export_column(source.field, source.column, engine->reader(), required(schema, "schema"),
                  required(array, "array"));
  });
}

VcStatus vc_export_arrow_schema(const VcTable* table, ArrowSchema* out) {
  return guarded([&] { export_schema(live(table, "table").table, required(out, "out")); });
}

VcStatus vc_export_arrow_stream(VcContext* context, const VcTable* table, ArrowArrayStream* out) {
  return guarded([&] {
    const EnginePtr& engine = engine_of(context);
    export_stream(live(table, "table", engine).table, engine->reader(), required(out, "out"));
  });
}
