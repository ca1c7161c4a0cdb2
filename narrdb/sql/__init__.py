"""Users' own SQL, run under a role that sees only the schema `corpus`."""
