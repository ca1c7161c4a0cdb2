"""Emotion arcs: lexicons, a contextual model, emotion dynamics and story shapes."""
