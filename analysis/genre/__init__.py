"""Classify genres by what their stories are made of, after Mélanie-Becquet et al. (2024)."""
