"""Models that choose their own size or penalty along a path, by cross-validation, AIC or BIC."""
