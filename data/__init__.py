"""The built-in data sets' files."""
