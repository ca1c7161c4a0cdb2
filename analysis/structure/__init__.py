"""What paper 002 leaves as future work: the parts that passages play, and a story's concept."""
