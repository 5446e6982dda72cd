"""Learning the most accurate circuit within a budget of lookup tables or AND nodes."""
