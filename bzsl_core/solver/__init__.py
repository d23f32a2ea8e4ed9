"""The tables that let the full model's sliders move without a refit."""
