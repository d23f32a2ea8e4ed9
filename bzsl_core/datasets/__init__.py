"""The Dataset record, its splits, and one reader a format."""
