"""The engine for Polars. Importing it imports Polars."""
