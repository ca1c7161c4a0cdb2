"""Define semantic axes, and judge them."""
