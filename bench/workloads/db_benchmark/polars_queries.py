"""db-benchmark for Polars. `t` has the lazy frames as attributes."""

import polars as pl

V1, V2, V3 = pl.col("v1"), pl.col("v2"), pl.col("v3")
IDS = [f"id{number}" for number in range(1, 7)]

QUERIES = {
    "g1": lambda t: t.x.group_by("id1").agg(V1.sum()),
    "g2": lambda t: t.x.group_by("id1", "id2").agg(V1.sum()),
    "g3": lambda t: t.x.group_by("id3").agg(V1.sum(), V3.mean()),
    "g4": lambda t: t.x.group_by("id4").agg(V1.mean(), V2.mean(), V3.mean()),
    "g5": lambda t: t.x.group_by("id6").agg(V1.sum(), V2.sum(), V3.sum()),
    "g6": lambda t: t.x.group_by("id4", "id5").agg(median=V3.median(), std=V3.std()),
    "g7": lambda t: t.x.group_by("id3").agg(spread=V1.max() - V2.min()),
    "g8": lambda t: t.x.drop_nulls("v3").group_by("id6").agg(V3.top_k(2)).explode("v3"),
    "g9": lambda t: t.x.group_by("id2", "id4").agg(r2=pl.corr(V1, V2) ** 2),
    "g10": lambda t: t.x.group_by(IDS).agg(V3.sum(), n=pl.len()),
    "j1": lambda t: t.x.join(t.small, "id1"),
    "j2": lambda t: t.x.join(t.medium, "id2"),
    "j3": lambda t: t.x.join(t.medium, "id2", "left"),
    "j4": lambda t: t.x.join(t.medium, "id5"),
    "j5": lambda t: t.x.join(t.big, "id3"),
}
