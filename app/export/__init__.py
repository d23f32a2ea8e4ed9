"""Results as text that leaves bzsl: tables, code, and the note on where they came from."""
