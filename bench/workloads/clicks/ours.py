"""The reports for this library."""

import vulkan_columnar as vc

from .frame_queries import queries

QUERIES = queries(vc)
