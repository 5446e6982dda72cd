"""`CircuitClassifier`: accuracy within a budget of AND nodes or LUTs."""
