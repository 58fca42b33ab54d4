"""The operations that PyTorch has. Each takes that package and the columns, and gives columns."""

from typing import Any

from .queries import MEMBERS


def _sum_by(torch: Any, t: Any) -> list:
    keys, slots = t.a.unique(return_inverse=True)
    return [keys, torch.zeros_like(keys, dtype=t.value.dtype).index_add_(0, slots, t.value)]


def _grouped_max(torch: Any, t: Any) -> list:
    keys, slots = t.key.unique(return_inverse=True)
    maxima = torch.empty_like(keys, dtype=t.a.dtype)
    return [keys, maxima.scatter_reduce_(0, slots, t.a, "amax", include_self=False)]


TYPES = {"int8", "int32", "int64", "float32", "float64"}
FUNCTIONS = {
    "add": lambda _, t: [t.a + t.b],
    "divide": lambda _, t: [t.a / (t.b + 1)],
    "floor division": lambda _, t: [t.a // (t.b + 1)],
    "compare": lambda _, t: [t.a < t.b],
    "equal": lambda _, t: [t.a == t.b],
    "round": lambda _, t: [t.a.round()],
    "is_in": lambda torch, t: [torch.isin(t.a, t.a.new_tensor(MEMBERS))],
    "when": lambda torch, t: [torch.where(t.keep, t.a, t.b)],
    "sum": lambda _, t: [t.a.sum()],
    "max": lambda _, t: [t.a.max()],
    "std": lambda _, t: [t.a.double().std()],
    "n_unique": lambda torch, t: [torch.tensor(len(t.a.unique()))],
    "cum_sum": lambda _, t: [t.a.cumsum(0)],
    "filter": lambda _, t: [t.a[t.keep]],
    "sort": lambda _, t: [t.a.sort().values],
    "first 100": lambda _, t: [t.a.topk(min(100, len(t.a))).values],
    "unique": lambda _, t: [t.a.unique()],
    "sum by": _sum_by,
    "grouped max": _grouped_max,
}
