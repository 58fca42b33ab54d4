#include "capi/boundary.h"

using namespace vc;
using namespace vc::capi;

VcStatus vc_create_table(VcContext* context,
                         const char* const* names,
                         const VcColumn* const* columns,
                         size_t count,
                         VcTable** out) {
  return produce(out, [&] {
    const EnginePtr& engine = engine_of(context);
    Schema schema;
    std::vector<Column> data;
    for (std::size_t i = 0; i < count; ++i) {
      const VcColumn& column = live(items(columns, count, "columns")[i], "columns[i]", engine);
      schema.fields.push_back(column.field);
      schema.fields.back().name = text(items(names, count, "names")[i], "names[i]");
      data.push_back(column.column);
    }
    return publish(
        VcTable{.engine = engine, .table = make_table(std::move(schema), std::move(data))});
  });
}

void vc_release_table(VcTable* table) {
  release(table);
}

VcStatus vc_table_shape(const VcTable* table, uint64_t* rows, size_t* columns) {
  return guarded([&] {
    const Table& data = live(table, "table").table;
    std::tie(required(rows, "rows"), required(columns, "columns")) =
        std::pair(data.rows, data.columns.size());
  });
}

VcStatus vc_table_field(const VcTable* table, size_t index, const char** name, VcType* type) {
  return guarded([&] { describe_field(live(table, "table").table.schema, index, name, type); });
}

VcStatus vc_table_column(const VcTable* table, const char* name, VcColumn** out) {
  return produce(out, [&] {
    const auto& [engine, data] = live(table, "table");
    const std::size_t index = data.schema.index_of(text(name, "name"));
    return publish(VcColumn{
        .engine = engine, .column = data.columns[index], .field = data.schema.fields[index]});
  });
}
