"""Wide models, whose predictions a short model learns from: boosted, additive or the user's own."""
