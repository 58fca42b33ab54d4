"""The reports for DuckDB, whose answers the others must match."""

from .data import FLAGS

SEARCHED, ON_HOST, VISITORS = "phrase <> ''", "url like '%/kalo%'", "count(distinct visitor)"


def _top(keys: str, n: str, where: str = "true", others: str = "", offset: int = 0) -> str:
    return (
        f"select {keys}, {n} as n{others} from views where {where} group by {keys} "
        f"order by n desc, {keys} limit 10 offset {offset}"
    )


QUERIES = {
    "c1": "select count(*) from views where campaign <> 0",
    "c2": "select sum(campaign), avg(width), count(*) from views",
    "c3": f"select {VISITORS} from views",
    "c4": "select count(distinct phrase) from views",
    "c5": _top("region", VISITORS),
    "c6": _top("phone", VISITORS, "phone <> ''"),
    "c7": _top("phrase", "count(*)", SEARCHED),
    "c8": _top("phrase", VISITORS, SEARCHED),
    "c9": _top("visitor", "count(*)"),
    "c10": _top("visitor, phrase", "count(*)"),
    "c11": _top("view, address", "count(*)", others=", avg(width)"),
    "c12": _top("url", "count(*)"),
    "c13": f"select count(*) from views where {ON_HOST}",
    "c14": _top("phrase", "count(*)", f"{SEARCHED} and {ON_HOST}", ", min(url)"),
    "c15": f"select * from views where {ON_HOST} order by moment, view limit 10",
    "c16": f"select phrase from views where {SEARCHED} order by phrase limit 10",
    "c17": _top("site", "count(*)", others=", avg(strlen(url))"),
    "c18": f"select {', '.join(f'sum(flag{i})' for i in range(FLAGS))} from views",
    "c19": _top("url", "count(*)", "site = 0 and flag0 = 0", offset=1000),
    "c20": "select date_trunc('minute', moment) as minute, count(*) from views where site = 0 "
    "group by all order by minute limit 10 offset 1000",
}
