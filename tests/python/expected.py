"""Compares expressions with lists that plain Python has computed."""


def each(function, *columns):
    """The function of each row, or None where an operand is."""
    return [None if None in row else function(*row) for row in zip(*columns, strict=True)]


def check(query, cases):
    """Each case is an expression and its values. They run together, as few kernels."""
    result = query.select(**{str(i): expr for i, (expr, _) in enumerate(cases)}).collect()
    for i, (expr, expected) in enumerate(cases):
        assert result[str(i)].to_list() == expected, expr
