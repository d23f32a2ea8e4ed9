"""The numerical kernels behind the families, and the tables that spare a slider a refit."""
