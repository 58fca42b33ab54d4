"""Sums price * quantity over the rows whose quantity is below 24, in one fused kernel."""

import pyarrow as pa
import vulkan_columnar as vc

ctx = vc.Context()
sales = ctx.from_arrow(pa.table({"quantity": [10, 30, 20, 5], "price": [1.5, 2.0, 0.25, None]}))
print(sales)

query = sales.filter(vc.col("quantity") < 24).select(
    revenue=(vc.col("price") * vc.col("quantity")).sum()
)
print(query.explain())
print("revenue:", query.collect().item())
