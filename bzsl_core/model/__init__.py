"""Class statistics, meta-classes, predictives, densities and the estimator."""
