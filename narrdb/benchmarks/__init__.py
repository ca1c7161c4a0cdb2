"""The benchmarks of speed and memory. Only the command `benchmark` imports them."""
