"""Readers for stage plays, in plain text and in TEI."""
