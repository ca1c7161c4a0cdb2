"""The public tables. Each is defined once; its SQL view, export, route and docs follow."""
