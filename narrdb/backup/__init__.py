"""The whole database in one file, and back.

A backup holds rows and no SQL: a restore builds the tables with the migrations that the backup
names. pg_dump's SQL would not load in an older PostgreSQL, needs programs as new as the server, and
could not share one transaction with the migrations that follow it.
"""
