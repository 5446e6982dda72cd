"""The experiments of the ∂𝔹 paper, the fast layers' speed, and `DBNetClassifier` on tables."""
