"""The cached Explorer, and the analyses built on it."""
