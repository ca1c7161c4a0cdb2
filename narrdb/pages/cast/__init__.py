"""Edit who is who."""
