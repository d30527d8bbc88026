"""The adaptive model: a small network draws each card's curve, and a Kalman filter fits it to the learner."""
