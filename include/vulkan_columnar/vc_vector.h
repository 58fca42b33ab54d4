/* SIMD kernels on the caller's own buffers, with no context.
 *
 * They run on the calling thread, allocate nothing, and touch nothing past `count` elements.
 * Buffers need only their element's alignment, and may be null if `count` is 0. They know nothing
 * of nulls: every slot is computed, gives exactly what the scalar operation gives, and never traps.
 * The output may be an operand whose elements are as wide; any other overlap is refused.
 *
 * `type` is one of the ten numeric types. A bitmap has vc_bitmap_words(count) words. Element i is
 * bit i % 64 of word i / 64, and the bits past `count` are cleared. */
#ifndef VULKAN_COLUMNAR_VC_VECTOR_H_
#define VULKAN_COLUMNAR_VC_VECTOR_H_

#include "vulkan_columnar/vc_types.h"

#ifdef __cplusplus
extern "C" {
#endif

VC_API size_t vc_bitmap_words(size_t count);
/* Clears the bits past `count` in the last word. */
VC_API void vc_bitmap_clear_tail(uint64_t* bitmap, size_t count);

/* What the left and the right operand point to: `count` elements, or one that stands for all. */
typedef int32_t VcShape;
enum { VC_ARRAY_ARRAY = 0, VC_ARRAY_SCALAR = 1, VC_SCALAR_ARRAY = 2 };

VC_API VcStatus vc_vector_compare(VcComparison op,
                                  VcType type,
                                  VcShape shape,
                                  const void* left,
                                  const void* right,
                                  size_t count,
                                  uint64_t* bitmap);

/* Gives elements of `type`. Floats take every operation. Integers take VC_ADD, VC_SUB and VC_MUL,
 * and wrap. */
VC_API VcStatus vc_vector_arith(VcArith op,
                                VcType type,
                                VcShape shape,
                                const void* left,
                                const void* right,
                                size_t count,
                                void* out);

VC_API VcStatus vc_vector_negate(VcType type, const void* values, size_t count, void* out);

/* Divides integers. VC_DIV gives doubles; VC_REM, VC_MOD and VC_FLOOR_DIV give elements of `type`.
 * Where the divisor is 0, the result is 0 and the bit in `guards` is clear, so `and` the guards
 * into the result's validity. MIN by -1 leaves 0, and its VC_FLOOR_DIV is MIN. */
VC_API VcStatus vc_vector_guarded(VcArith op,
                                  VcType type,
                                  VcShape shape,
                                  const void* left,
                                  const void* right,
                                  size_t count,
                                  void* out,
                                  uint64_t* guards);

/* Arrow's layout: string i is bytes[offsets[i]] up to bytes[offsets[i + 1]]. A scalar has two
 * offsets. */
typedef struct VcStrings {
  const void* offsets;
  size_t offset_size; /* 4 for int32_t, or 8 for int64_t. */
  const void* bytes;
} VcStrings;

/* Compares as unsigned bytes. Offsets that are negative or fall are an error, which may leave part
 * of the bitmap written. */
VC_API VcStatus vc_vector_compare_strings(VcComparison op,
                                          VcShape shape,
                                          VcStrings left,
                                          VcStrings right,
                                          size_t count,
                                          uint64_t* bitmap);

/* The instruction sets that this processor and this build share, such as "AVX2", from the best to
 * "portable". Null past the last. */
VC_API const char* vc_vector_target_name(size_t index);
/* The one in use, here and in the CPU back end. The default is the best. */
VC_API const char* vc_vector_target(void);
/* For the whole process, while no other thread is in the library. Results never depend on it. */
VC_API VcStatus vc_vector_set_target(const char* name);

#ifdef __cplusplus
}
#endif

#endif
