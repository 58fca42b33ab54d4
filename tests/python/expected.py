"""For tests that compare results with what plain Python or a peer has computed."""

import os


def is_software(ctx):
    return not ctx.info().is_gpu and ctx.device != "CPU"


def seeds(ctx, count=60):
    """A driver takes about a second to compile each query. VC_TEST_SEEDS sets the count."""
    most = count if ctx.device == "CPU" else 4 if is_software(ctx) else 15
    return range(int(os.environ.get("VC_TEST_SEEDS", min(count, most))))


def each(function, *columns):
    """The function of each row, or None where an operand is."""
    return [None if None in row else function(*row) for row in zip(*columns, strict=True)]


def check(query, cases):
    """Each case is an expression and its values. They run together, as few kernels."""
    query = query.select(**{str(i): expr for i, (expr, _) in enumerate(cases)})
    assert query.explain().startswith("on ")
    result = query.collect()
    for i, (expr, expected) in enumerate(cases):
        assert result[str(i)].to_list() == expected, expr
