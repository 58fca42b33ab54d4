"""Operations over every type and shape of data, beside Polars."""
