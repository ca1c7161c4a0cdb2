"""Who is where, and with whom."""

from narrdb.tables.column_types import bigint, integer, number, text
from narrdb.tables.definitions import BOOK, Column, Table, Type, name_of, offsets, with_book


def _graph(alias: str, kinds: str = "narrative, settings, conversation or copresence.") -> Column:
    return text("graph", kinds, f"{alias}.graph")


def _entity(name: str, key: str, description: str) -> tuple[Column, Column]:
    return (
        text(name, description, name_of(f"the_{name}", key)),
        bigint(f"{name}_id", "Its stable id.", key),
    )


def _join(name: str, key: str) -> str:
    return f"JOIN annotations_entity AS the_{name} ON the_{name}.id = {key}"


def _centrality(name: str, description: str, kind: Type = Type.NUMBER) -> Column:
    return Column(kind, name, description, f"(node.centralities->>'{name}')::float8")


_STARS = f"{with_book('annotations_star', 'star')} {_join('place', 'star.place_id')}"
_STAR = (
    BOOK,
    _graph("star", "narrative or settings."),
    *_entity("place", "star.place_id", "Its hub."),
)
_MEMBER = "(member->>0)::bigint"

STARS = Table(
    name="stars",
    description="Each stretch from a place's mention, or a scene's heading, to the next.",
    source=_STARS,
    key=("book", "graph", "start_char"),
    stages=("networks",),
    columns=(
        *_STAR,
        *offsets("star"),
        integer("token", "Its start, in the body's words and marks.", "star.token"),
        integer("characters", "0 if virtual.", "jsonb_array_length(star.characters)"),
    ),
)

STAR_CHARACTERS = Table(
    name="star_characters",
    description="The characters of each star.",
    source=f"""{_STARS} CROSS JOIN jsonb_array_elements(star.characters) AS member
        {_join("character", _MEMBER)}""",
    key=("book", "graph", "star_char", "character_id"),
    stages=("networks",),
    columns=(
        *_STAR,
        integer("star_char", "The star's `start_char`.", "star.start_char"),
        *_entity("character", _MEMBER, "Who is there."),
        integer("start_char", "Where they first appear in it.", "member->>1"),
        integer("token", "The same, in the body's words and marks.", "member->>2"),
    ),
)

EDGES = Table(
    name="network_edges",
    description="The undirected edges of each book's four graphs.",
    source=f"""{with_book("annotations_edge", "edge")}
        {_join("source", "edge.source_id")} {_join("target", "edge.target_id")}""",
    key=("book", "graph", "source_id", "target_id"),
    stages=("networks",),
    columns=(
        *(BOOK, _graph("edge")),
        *_entity("source", "edge.source_id", "The place, in a graph that has places."),
        *_entity("target", "edge.target_id", "A character."),
        integer("weight", "The stars, turns or scenes that join them."),
    ),
)

NODES = Table(
    name="network_nodes",
    description="The nodes of those graphs, with their Louvain communities and centralities.",
    source=f"{with_book('annotations_node', 'node')} {_join('entity', 'node.entity_id')}",
    key=("book", "graph", "entity_id"),
    stages=("networks",),
    columns=(
        *(BOOK, _graph("node")),
        *_entity("entity", "node.entity_id", "A character or a place."),
        text("type", "PER, GPE, LOC or FAC.", "the_entity.type"),
        integer("community", "From 1, the heaviest."),
        number("modularity", "Of the whole graph's communities."),
        number(
            "modularity_chance",
            "Its mean when the characters are dealt to the same passages at random. "
            "Null until the stage `networks` is rerun, in a book that an older release analysed.",
            nullable=True,
        ),
        number(
            "modularity_p",
            "How often such a random cast reaches it, in 39 draws. Null where that mean is.",
            nullable=True,
        ),
        _centrality("degree", "Its edges.", Type.INTEGER),
        _centrality("strength", "The sum of their weights.", Type.INTEGER),
        _centrality(
            "betweenness", "Its share of the shortest paths, an edge being 1 / weight long."
        ),
        _centrality("closeness", "The mean of 1 / its distance from each other node."),
        _centrality("pagerank", "Weighted. A graph's sum to 1."),
    ),
)
