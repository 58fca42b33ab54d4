/* Tables: columns of one length, with distinct names. */
#ifndef VULKAN_COLUMNAR_VC_TABLE_H_
#define VULKAN_COLUMNAR_VC_TABLE_H_

#include "vulkan_columnar/vc_arrow_abi.h"
#include "vulkan_columnar/vc_types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The table shares the columns' memory. */
VC_API VcStatus vc_create_table(VcContext* context,
                                const char* const* names,
                                const VcColumn* const* columns,
                                size_t count,
                                VcTable** out);
VC_API void vc_release_table(VcTable* table);

VC_API VcStatus vc_table_shape(const VcTable* table, uint64_t* rows, size_t* columns);
/* The name lasts as long as the table. */
VC_API VcStatus vc_table_field(const VcTable* table, size_t index, const char** name, VcType* type);
VC_API VcStatus vc_table_column(const VcTable* table, const char* name, VcColumn** out);

/* A struct's children become the columns, and any other type becomes the only column. On success
 * the library has taken over the array or stream and marked it released. On failure the caller
 * still owns it; a stream with an unsupported schema has not been read. Buffers are copied or
 * borrowed as in vc_import_arrow(). */
VC_API VcStatus vc_import_arrow_batch(VcContext* context,
                                      const struct ArrowSchema* schema,
                                      struct ArrowArray* array,
                                      VcTable** out);
VC_API VcStatus vc_import_arrow_stream(VcContext* context,
                                       struct ArrowArrayStream* stream,
                                       VcTable** out);

VC_API VcStatus vc_export_arrow_schema(const VcTable* table, struct ArrowSchema* out);
/* One batch, unless strings with 32-bit offsets need more. */
VC_API VcStatus vc_export_arrow_stream(VcContext* context,
                                       const VcTable* table,
                                       struct ArrowArrayStream* out);

#ifdef __cplusplus
}
#endif

#endif
