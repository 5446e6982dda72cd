"""Training rows: typing, merging, sampling and binning."""
