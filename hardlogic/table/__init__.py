"""Files and frames, typed columns, and the conditions that test them.

A file passes through four stages: `formats` reads its bytes, `layout` finds the table among its
lines, `cells` holds the columns, and `columns` gives them types. A frame starts at `cells`.
"""
