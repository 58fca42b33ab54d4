"""The reports for Polars."""

import polars as pl

from .frame_queries import queries

QUERIES = queries(pl)
