"""The automatic tariff: bands, groups and two-way tables, each smoothed as its data deserve."""
