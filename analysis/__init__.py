"""The science of narrdb: dataclasses and arrays in and out, with no Django and no database."""
