"""One module a stage: what it reads from the database, and how it stores its result."""
