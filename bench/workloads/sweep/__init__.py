"""Operations over every type and shape of data, beside the peers."""
