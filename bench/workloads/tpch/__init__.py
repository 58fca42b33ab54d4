"""The 22 queries of TPC-H, with its validation parameters."""
