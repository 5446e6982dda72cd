"""Thresholds as ramps, whose ends are trained by gradient descent."""
