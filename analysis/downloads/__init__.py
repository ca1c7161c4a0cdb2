"""Programs and models that are fetched once and kept in a cache."""
