"""A constructor for each type of column. Each takes the fields of `Column` after its type.

For example:

    text("title", "The heading.")
    text("part", "A scene's act.", "nullif(section.part, '')", nullable=True)
"""

from functools import partial

from narrdb.tables.definitions import Column, Type

text = partial(Column, Type.TEXT)
integer = partial(Column, Type.INTEGER)
bigint = partial(Column, Type.BIGINT)
number = partial(Column, Type.NUMBER)
boolean = partial(Column, Type.BOOLEAN)
timestamp = partial(Column, Type.TIME)
texts = partial(Column, Type.TEXTS)
vector = partial(Column, Type.VECTOR)
jsonb = partial(Column, Type.JSON)
