"""The REST API, served under /api/v1/."""
