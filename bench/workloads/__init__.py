"""TPC-H and db-benchmark, for this library and its peers. bench/suites.py runs them."""
