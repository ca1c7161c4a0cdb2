"""The server: settings, database, pipeline, REST API, pages and commands."""
