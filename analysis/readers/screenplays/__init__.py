"""Screenplays: Fountain, Final Draft and the plain text of script archives."""
