"""Files and frames, typed columns, and conditions on them."""
