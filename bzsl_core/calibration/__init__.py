"""Prior correction and calibrated stacking, on any score matrix."""
