"""The categories of a story's segments, and its concept.

Khan, Ahsan and Hameed define both, and leave them as future work.
"""
