/* Contexts and columns. */
#ifndef VULKAN_COLUMNAR_VC_CONTEXT_H_
#define VULKAN_COLUMNAR_VC_CONTEXT_H_

#include "vulkan_columnar/vc_arrow_abi.h"
#include "vulkan_columnar/vc_types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Zero and null choose the defaults. */
typedef struct VcContextOptions {
  size_t size; /* sizeof(VcContextOptions) */
  /* "auto" for the best real GPU, else the CPU; "gpu" for that GPU or an error; "cpu"; an index; or
   * part of a device's name. A software driver is used only when named. The default is VC_DEVICE
   * from the environment, else "auto". */
  const char* device;
  uint64_t memory_limit; /* Bytes of device memory, or of the columns that the CPU makes. */
  /* Features to switch off besides those in VC_DISABLE, from "f64,atomic64,subgroups,host_import".
   */
  const char* disable;
  /* For tests: settings that change how work is done and never its result. Added to VC_TUNING. */
  const char* tuning;
  uint32_t threads; /* Host threads. The default is one a core. */
  /* Asked before each step and batch of a query, on the thread that runs it. True ends the query
   * with VC_ERROR_INTERRUPTED. */
  bool (*interrupt)(void* data);
  void* interrupt_data;
} VcContextOptions;

/* The strings last until `visit` returns. */
typedef struct VcDeviceInfo {
  const char* name;
  const char* kind; /* "discrete", "integrated", "software" or "other". */
  const char* driver;
  const char* features; /* The optional ones, separated by commas. */
  const char* missing;  /* A requirement that it lacks, or empty if it is usable. */
  uint64_t memory_bytes;
  bool is_chosen; /* Whether a context with the default options would take it. */
} VcDeviceInfo;

/* Visits Vulkan's devices in the order of their indices. Fails without a loader or a driver. */
VC_API VcStatus vc_list_devices(void (*visit)(const VcDeviceInfo* device, void* data), void* data);

/* `options` may be null. */
VC_API VcStatus vc_create_context(const VcContextOptions* options, VcContext** out);
/* The device stays open until the context's last column, table and plan are released too. */
VC_API void vc_release_context(VcContext* context);

/* The strings last as long as the context. */
typedef struct VcContextInfo {
  size_t size;            /* Set to sizeof(VcContextInfo) before the call. */
  const char* device;     /* "CPU" for the CPU back end. */
  const char* driver;     /* For the CPU, its instruction set and threads. */
  const char* features;   /* The optional ones in use, separated by commas. */
  const char* why_no_gpu; /* Empty unless "auto" chose the CPU. */
  bool is_gpu;            /* False for the CPU and for a software driver. */
  uint64_t memory_limit;
  uint64_t memory_in_use;
  uint64_t memory_pooled;    /* Freed, and kept for reuse. */
  uint64_t memory_spilled;   /* Of columns that a GPU has no room for, and reads from the host. */
  uint64_t kernels_compiled; /* Those that neither cache had. */
  double device_seconds;     /* The total of all operations that were timed. */
} VcContextInfo;

VC_API VcStatus vc_context_info(const VcContext* context, VcContextInfo* info);
/* While on, the device's timestamps measure each operation, at a few microseconds apiece. */
VC_API VcStatus vc_set_timing(VcContext* context, bool on);

/* Copies `rows` values, on the CPU too. A null `validity` means that all are valid. */
VC_API VcStatus vc_create_column(VcContext* context,
                                 VcType type,
                                 uint64_t rows,
                                 const void* values,
                                 const uint8_t* validity,
                                 VcColumn** out);
/* The same for VC_STRING and VC_BINARY. Row i is the bytes from offsets[i] to offsets[i + 1]. */
VC_API VcStatus vc_create_strings(VcContext* context,
                                  VcType type,
                                  uint64_t rows,
                                  const int64_t* offsets,
                                  const char* bytes,
                                  const uint8_t* validity,
                                  VcColumn** out);
VC_API void vc_release_column(VcColumn* column);

typedef struct VcColumnInfo {
  size_t size; /* Set to sizeof(VcColumnInfo) before the call. */
  VcType type;
  uint64_t rows;
  uint64_t stored_bytes;
  bool may_have_nulls;
  /* Bounds on integers, dates, times and decimals, exact after import. Null for other types, and
   * for decimals that may not fit 64 bits. */
  VcScalar lower_bound;
  VcScalar upper_bound;
} VcColumnInfo;

VC_API VcStatus vc_column_info(const VcColumn* column, VcColumnInfo* info);

/* Copies a column to buffers with room for `capacity` rows. Either may be null to skip it. What is
 * written for a null row's value is arbitrary. */
VC_API VcStatus vc_read_column(VcContext* context,
                               const VcColumn* column,
                               uint64_t capacity,
                               void* values,
                               uint8_t* validity);

/* The same for VC_STRING and VC_BINARY. `offsets` has room for one more than `capacity`. Free the
 * bytes with vc_free_string(). */
VC_API VcStatus vc_read_strings(VcContext* context,
                                const VcColumn* column,
                                uint64_t capacity,
                                int64_t* offsets,
                                char** bytes,
                                uint8_t* validity);

/* On success the library has taken over `array` and marked it released. On failure it is untouched.
 * The schema stays the caller's. A GPU copies the buffers. The CPU borrows them, so they must not
 * change until the library releases the array. */
VC_API VcStatus vc_import_arrow(VcContext* context,
                                const struct ArrowSchema* schema,
                                struct ArrowArray* array,
                                VcColumn** out);
/* The exported structs need nothing else alive. They may share buffers with a column on the CPU, so
 * they are read-only. */
VC_API VcStatus vc_export_arrow(VcContext* context,
                                const VcColumn* column,
                                struct ArrowSchema* schema,
                                struct ArrowArray* array);

#ifdef __cplusplus
}
#endif

#endif
