"""Analyses of many books. One mechanism gives each kind its form, page, command and routes."""
