"""Fitted models that leave the dashboard: making, storing and applying them."""
