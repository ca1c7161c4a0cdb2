"""A book's emotion and structure, and the lexicons and categories behind them."""
