"""db-benchmark for DuckDB, whose answers the others must match."""

QUERIES = {
    "g1": "select id1, sum(v1) as v1 from x group by all",
    "g2": "select id1, id2, sum(v1) as v1 from x group by all",
    "g3": "select id3, sum(v1) as v1, avg(v3) as v3 from x group by all",
    "g4": "select id4, avg(v1) as v1, avg(v2) as v2, avg(v3) as v3 from x group by all",
    "g5": "select id6, sum(v1) as v1, sum(v2) as v2, sum(v3) as v3 from x group by all",
    "g6": "select id4, id5, median(v3) as median, stddev(v3) as std from x group by all",
    "g7": "select id3, max(v1) - min(v2) as spread from x group by all",
    "g8": "select id6, unnest(max(v3, 2)) as v3 from x where v3 is not null group by id6",
    "g9": "select id2, id4, pow(corr(v1, v2), 2) as r2 from x group by all",
    "g10": "select id1, id2, id3, id4, id5, id6, sum(v3) as v3, count(*) as n from x group by all",
    "j1": "select * from x join small using (id1)",
    "j2": "select * from x join medium using (id2)",
    "j3": "select * from x left join medium using (id2)",
    "j4": "select * from x join medium using (id5)",
    "j5": "select * from x join big using (id3)",
}
