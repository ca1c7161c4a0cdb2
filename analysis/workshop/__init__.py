"""Train and evaluate the shipped models on the public corpora."""
