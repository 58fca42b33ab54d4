"""The operations for DuckDB, on a table t."""

from .queries import COPIES, FEW_ROWS, MEMBERS

_EACH = {
    "add": "a + b",
    "divide": "a / (b + 1)",
    "floor division": "a // (b + 1)",
    "compare": "a < b",
    "equal": "a = b",
    "and": "a and b",
    "fill_null": "coalesce(a, b)",
    "round": "round_even(a, 0)",
    "is_in": f"a in {tuple(MEMBERS)}",
    "year": "year(a)",
    "truncate": "date_trunc('month', a)",
    "contains": "contains(a, '123')",
    "regex": "regexp_matches(a, '1[0-4].*9$')",
    "ends_with": "ends_with(a, '12')",
    "len_chars": "length(a)",
    "slice": "substring(a, 2, 2)",
    "when": "case when keep then a else b end",
    "sum": "sum(a)",
    "max": "max(a)",
    "std": "stddev(a)",
    "median": "median(a)",
}
_GROUPED = {
    "max": "max(a)",
    "mean": "avg(a)",
    "median": "median(a)",
    "n_unique": "count(distinct a) + (count(a) < count(*))::int",
}
_RIGHT = "(select a, max(key) as n from t where key < 100 group by a) using (a)"
_MAXIMA = ", ".join(f"max(a * {i})" for i in range(COPIES))

STATEMENTS = {
    **{name: f"select {each} from t" for name, each in _EACH.items()},
    **{
        f"grouped {name}": f"select key, {each} from t group by key"
        for name, each in _GROUPED.items()
    },
    "n_unique": f"select {_GROUPED['n_unique']} from t",
    "cum_sum": "select if(a is null, null, sum(a) over (rows unbounded preceding)) from t",
    "filter": "select a from t where keep",
    "sort": "select a from t order by a",
    "sort by two": "select a, key from t order by key, a",
    "first 100": "select a from t order by a desc limit 100",
    "unique": "select distinct a from t",
    "sum by": "select a, sum(value) from t group by a",
    "inner join": f"select a, value, n from t join {_RIGHT}",
    "left join": f"select a, value, n from t left join {_RIGHT}",
    "anti join": f"select a, value from t anti join {_RIGHT}",
    f"{COPIES} columns": f"select {_MAXIMA} from (from t limit {FEW_ROWS})",
}
