"""The group-by queries (g1 to g10) and the join queries (j1 to j5) of db-benchmark."""
