"""The readers of file formats, which turn a file into a `Document`. Start at `files`."""
