/* Statuses, types, scalars and handles. */
#ifndef VULKAN_COLUMNAR_VC_TYPES_H_
#define VULKAN_COLUMNAR_VC_TYPES_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifndef _WIN32
#define VC_API __attribute__((visibility("default")))
#elif defined(VC_BUILDING)
#define VC_API __declspec(dllexport)
#else
#define VC_API __declspec(dllimport)
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct VcContext VcContext;
typedef struct VcColumn VcColumn;
typedef struct VcTable VcTable;
typedef struct VcExpr VcExpr;
typedef struct VcPlan VcPlan;
typedef struct VcGroupByResult VcGroupByResult;

typedef int32_t VcStatus;
enum {
  VC_OK = 0,
  VC_ERROR_INVALID_ARGUMENT = 1, /* Also a null, released, foreign or forked handle. */
  VC_ERROR_TYPE_MISMATCH = 2,
  VC_ERROR_LENGTH_MISMATCH = 3,
  VC_ERROR_UNKNOWN_COLUMN = 4,
  VC_ERROR_INDEX_OUT_OF_RANGE = 5,
  VC_ERROR_OVERFLOW = 6, /* A cast or a sum that does not fit. */
  VC_ERROR_INVALID_ARROW = 7,
  VC_ERROR_UNSUPPORTED = 8, /* A type that the library lacks, or a size past a limit. */
  VC_ERROR_NO_DEVICE = 9,
  VC_ERROR_OUT_OF_MEMORY = 10,
  VC_ERROR_DEVICE_LOST = 11, /* The context's handles can only be released. */
  VC_ERROR_INTERNAL = 12,
  VC_ERROR_INTERRUPTED = 13
};

/* The message of this thread's last failure, valid until its next one. */
VC_API const char* vc_last_error(void);
VC_API const char* vc_version(void);

typedef int32_t VcType;
enum {
  VC_NULL = 0, /* Every row is null. */
  VC_BOOL = 1, /* Values are a bitmap. */
  VC_INT8 = 2,
  VC_INT16 = 3,
  VC_INT32 = 4,
  VC_INT64 = 5,
  VC_UINT8 = 6,
  VC_UINT16 = 7,
  VC_UINT32 = 8,
  VC_UINT64 = 9,
  VC_FLOAT32 = 10,
  VC_FLOAT64 = 11,
  VC_DATE32 = 12, /* Days since 1970-01-01, as int32_t. */
  VC_STRING = 13, /* UTF-8. */
  VC_BINARY = 14
};

/* Such as "int32", or null for a number that is no type. */
VC_API const char* vc_type_name(VcType type);
/* The reverse. Types with parameters have no constant, and their numbers hold only in this process:
 *   "timestamp[us]", "timestamp[ns, tz=Europe/Paris]"  int64_t units (s, ms, us or ns) since 1970
 *   "duration[ms]"                                     int64_t units
 *   "decimal(15, 2)"                                   a VcWide of hundredths; up to 38 digits */
VC_API VcStatus vc_type_named(const char* name, VcType* out);

/* A 128-bit integer in two's complement. */
typedef struct VcWide {
  uint64_t low;
  int64_t high;
} VcWide;

/* Any bytes. The library copies those that it is given. Those that it gives last until this
 * thread's next call that gives a scalar. */
typedef struct VcBytes {
  const char* data;
  size_t size;
} VcBytes;

typedef struct VcScalar {
  VcType type;
  bool is_valid;
  union {
    int64_t i;  /* Signed integers, dates, times, and booleans as 0 or 1. */
    uint64_t u; /* Unsigned integers. */
    double f;   /* Both float types. */
    VcWide d;   /* Decimals. */
    VcBytes s;  /* Strings and binary. */
  } value;
} VcScalar;

/* Beside a column, a number takes the column's type where it fits, so these serve every type. */
VC_API VcScalar vc_int(int64_t value);
VC_API VcScalar vc_uint(uint64_t value);
VC_API VcScalar vc_float(double value);
VC_API VcScalar vc_bool(bool value);
VC_API VcScalar vc_date(int32_t days);
VC_API VcScalar vc_string(const char* data, size_t size);
/* A timestamp, a duration or a decimal. */
VC_API VcScalar vc_units(VcType type, int64_t units);
VC_API VcScalar vc_null(void);

typedef int32_t VcArith;
enum { VC_ADD = 0, VC_SUB = 1, VC_MUL = 2, VC_DIV = 3, VC_REM = 4, VC_MOD = 5, VC_FLOOR_DIV = 6 };

typedef int32_t VcComparison;
enum { VC_EQ = 0, VC_NE = 1, VC_LT = 2, VC_LE = 3, VC_GT = 4, VC_GE = 5 };

typedef int32_t VcAggregate;
enum {
  VC_SUM = 0,
  VC_MIN = 1,
  VC_MAX = 2,
  VC_MEAN = 3,
  VC_COUNT = 4, /* Valid rows. */
  VC_LEN = 5,   /* All rows. */
  VC_FIRST = 6,
  VC_LAST = 7,
  VC_ANY = 8,
  VC_ALL = 9,
  VC_N_UNIQUE = 10, /* Null counts as a value. */
  VC_VAR = 11,      /* Over n - 1, and so is the next. */
  VC_STD = 12,
  VC_MEDIAN = 13,
  /* These take more than one input: see VcAggregation, vc_expr_quantile() and vc_expr_corr(). */
  VC_QUANTILE = 14,
  VC_CORR = 15
};

/* What a quantile is when it falls between two values. */
typedef int32_t VcInterpolation;
enum { VC_NEAREST = 0, VC_LOWER = 1, VC_HIGHER = 2, VC_MIDPOINT = 3, VC_LINEAR = 4 };

/* Flags. The default, 0, is ascending with nulls last. */
typedef uint32_t VcOrder;
enum { VC_ASCENDING = 0, VC_DESCENDING = 1, VC_NULLS_FIRST = 2 };

typedef int32_t VcRounding;
enum {
  VC_HALF_TO_EVEN = 0,
  VC_HALF_AWAY_FROM_ZERO = 1,
  VC_TOWARD_ZERO = 2 /* Only for a quotient. */
};

/* Which ends of an interval belong to it. */
typedef int32_t VcClosed;
enum { VC_CLOSED_BOTH = 0, VC_CLOSED_LEFT = 1, VC_CLOSED_RIGHT = 2, VC_CLOSED_NONE = 3 };

#ifdef __cplusplus
}
#endif

#endif
