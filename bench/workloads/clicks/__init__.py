"""Reports on one wide table of page views, in the shape of ClickBench's."""
