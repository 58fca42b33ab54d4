/* Sums price * quantity over the rows whose quantity is below 24, in one fused kernel. */
#include <stdio.h>
#include <stdlib.h>

#include "vulkan_columnar/vulkan_columnar.h"

static void check(VcStatus status) {
  if (status != VC_OK) {
    fprintf(stderr, "%s\n", vc_last_error());
    exit(EXIT_FAILURE);
  }
}

static VcTable* load_sales(VcContext* context) {
  const int32_t quantities[] = {10, 30, 20, 5};
  const double prices[] = {1.5, 2.0, 0.25, 100.0};
  const uint8_t price_validity = 0x7; /* The last price is null. */
  VcColumn* quantity = NULL;
  VcColumn* price = NULL;
  check(vc_create_column(context, VC_INT32, 4, quantities, NULL, &quantity));
  check(vc_create_column(context, VC_FLOAT64, 4, prices, &price_validity, &price));

  const char* names[] = {"quantity", "price"};
  const VcColumn* columns[] = {quantity, price};
  VcTable* sales = NULL;
  check(vc_create_table(context, names, columns, 2, &sales));
  vc_release_column(quantity);
  vc_release_column(price);
  return sales;
}

static VcPlan* plan_revenue(const VcTable* sales) {
  enum { QUANTITY, PRICE, LIMIT, IS_SMALL, AMOUNT, REVENUE, COUNT };
  VcExpr* e[COUNT] = {NULL};
  check(vc_expr_column("quantity", &e[QUANTITY]));
  check(vc_expr_column("price", &e[PRICE]));
  check(vc_expr_literal(vc_int(24), &e[LIMIT]));
  check(vc_expr_call("lt", (const VcExpr*[]){e[QUANTITY], e[LIMIT]}, 2, &e[IS_SMALL]));
  check(vc_expr_call("mul", (const VcExpr*[]){e[PRICE], e[QUANTITY]}, 2, &e[AMOUNT]));
  check(vc_expr_aggregate(VC_SUM, e[AMOUNT], &e[REVENUE]));

  VcPlan* scanned = NULL;
  VcPlan* filtered = NULL;
  VcPlan* summed = NULL;
  check(vc_plan_scan(sales, &scanned));
  check(vc_plan_filter(scanned, e[IS_SMALL], &filtered));
  check(vc_plan_select(filtered, (const VcExpr*[]){e[REVENUE]}, 1, &summed));

  /* A plan keeps alive what it was built from. */
  for (int i = 0; i < COUNT; ++i) {
    vc_release_expr(e[i]);
  }
  vc_release_plan(scanned);
  vc_release_plan(filtered);
  return summed;
}

int main(void) {
  VcContext* context = NULL;
  check(vc_create_context(NULL, &context));
  VcTable* sales = load_sales(context);
  VcPlan* plan = plan_revenue(sales);

  VcTable* result = NULL;
  VcColumn* column = NULL;
  double revenue = 0;
  check(vc_plan_collect(context, plan, &result));
  check(vc_table_column(result, "price", &column));
  check(vc_read_column(context, column, 1, &revenue, NULL));
  printf("revenue: %g\n", revenue);

  vc_release_column(column);
  vc_release_table(result);
  vc_release_plan(plan);
  vc_release_table(sales);
  vc_release_context(context);
  return revenue == 20 ? EXIT_SUCCESS : EXIT_FAILURE;
}
