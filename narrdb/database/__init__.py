"""Getting a PostgreSQL with pgvector ready, be it embedded or the user's own."""
