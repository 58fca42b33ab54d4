"""What every engine is given."""

from dataclasses import dataclass, field

import pyarrow as pa


@dataclass
class Dataset:
    tables: dict[str, pa.Table]
    # Queries find these beside the tables, and SQL names them in braces.
    parameters: dict[str, float] = field(default_factory=dict)
    # All values of the string columns that peers may load as enums, by the column's name.
    categories: dict[str, pa.Array] = field(default_factory=dict)
