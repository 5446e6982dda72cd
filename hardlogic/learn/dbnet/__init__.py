"""The ∂𝔹 family."""
