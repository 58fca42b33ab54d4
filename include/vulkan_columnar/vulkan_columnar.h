/* Vulkan Columnar: columnar queries on any GPU. This header includes all the others.
 *
 * Rules for every call:
 * - One that returns a VcStatus writes its outputs only on success. On failure vc_last_error()
 *   names the cause, and its inputs and the context stay usable.
 * - Arguments are borrowed. Each handle that a call returns is the caller's to release, in any
 *   order. Releasing null does nothing.
 * - Columns, tables, expressions and plans are immutable, and any handle may be used from several
 *   threads at once.
 * - Bitmaps are Arrow's: row i is bit i % 8 of byte i / 8. */
#ifndef VULKAN_COLUMNAR_VULKAN_COLUMNAR_H_
#define VULKAN_COLUMNAR_VULKAN_COLUMNAR_H_

#include "vulkan_columnar/vc_compute.h"
#include "vulkan_columnar/vc_context.h"
#include "vulkan_columnar/vc_expr.h"
#include "vulkan_columnar/vc_plan.h"
#include "vulkan_columnar/vc_relational.h"
#include "vulkan_columnar/vc_table.h"
#include "vulkan_columnar/vc_vector.h"

#endif
