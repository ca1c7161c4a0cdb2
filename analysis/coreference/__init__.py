"""Coreference resolution: link mentions to their antecedents, and resolve them to characters."""
