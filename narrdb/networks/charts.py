"""The charts of one network, for its page and for the study of places."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import altair as alt
from django.urls import reverse

from annotations.models import Entity
from narrdb.charts import dendrogram as trees
from narrdb.charts import plots
from narrdb.charts.dendrogram import dendrogram_chart, tree_rows
from narrdb.charts.layers import nominal, time_axis
from narrdb.charts.style import COLOURS, GREY, INK
from narrdb.networks import metrics
from narrdb.networks.selection import SelectedNetwork
from narrdb.tables.results import ResultTables

_WIDTH, _HEIGHT = 980, 600
_NAME, _LETTER, _LINE = 130, 6.5, 14  # pixels, of a node's label
# Margins, as shares of the layout: room for half the longest label, and for one line.
_SIDE, _TOP = 0.09, 0.07
_ROWS = 16  # characters in a timeline
_LEAVES = 30
_EDGES_A_NODE = 4  # drawn, on average: more would hide the nodes
_HUES = COLOURS[:-1]
_ELSEWHERE = "elsewhere"
_COMMUNITIES = 20
_CHARACTERS, _ALIASES = 10, 6


def network(tables: ResultTables, chosen: SelectedNetwork, query: str) -> Any:
    """Draw the strongest nodes with their heaviest edges, each of which links to its passages."""
    strongest = Counter(chosen.network.strengths).most_common(chosen.given["nodes"])
    shown = chosen.network.among({node for node, _ in strongest})
    points, own = shown.layout(chosen.communities), chosen.communities.membership
    slug = chosen.slug
    ranked = Counter(shown.weights).most_common()
    # Each node keeps its heaviest edge.
    best = {node: pair for pair, _ in reversed(ranked) for node in pair}
    pairs = {*best.values(), *(pair for pair, _ in ranked[: _EDGES_A_NODE * len(points)])}
    edges = tables.table(
        "edges",
        "",
        (
            dict(zip(("x", "y", "x2", "y2"), (*points[a], *points[b]), strict=True))
            | {"a": a, "b": b, "between": f"{chosen.name(a)} and {chosen.name(b)}"}
            | {"weight": weight, "community": _community(own[a] if own[a] == own[b] else 0)}
            | {"link": f"{reverse('networks:edge', args=[slug, a, b])}?{query}"}
            for (a, b), weight in reversed(ranked)
            if (a, b) in pairs
        ),
    )
    sides = _sides(
        {node: (*points[node], chosen.name(node)) for node, _ in strongest if node in points}
    )
    nodes = tables.table(
        "nodes",
        "",
        (
            {"x": points[node][0], "y": points[node][1], "id": node, "name": chosen.name(node)}
            | {"kind": "place" if node in chosen.graphs.places else "character"}
            | {"strength": strength, "side": sides[node], "community": _community(own[node])}
            | {"link": reverse("cast:character", args=[slug, node])}
            for node, strength in strongest
            if node in points
        ),
    )
    place = {
        name: channel(f"{name}:Q", axis=None, scale=alt.Scale(domain=[-rim, 1 + rim], nice=False))
        for name, channel, rim in (("x", alt.X, _SIDE), ("y", alt.Y, _TOP))
    }
    colour = _by_community(own[node] for node in points)
    hover = alt.selection_point(name="hover", on="pointerover", clear="pointerout", fields=["id"])
    touches = "!isValid(hover.id) || hover.id[0] === datum.a || hover.id[0] === datum.b"
    lines = (
        alt.Chart(alt.NamedData(edges.name))
        .mark_rule(strokeCap="round")
        .encode(
            **place,
            x2="x2:Q",
            y2="y2:Q",
            color=colour,
            strokeWidth=alt.StrokeWidth(
                "weight:Q",
                scale=alt.Scale(type="sqrt", range=[1, 9], zero=False),
                legend=_amounts("Weight of an edge", symbolType="stroke", symbolStrokeColor=GREY),
            ),
            opacity=alt.when(touches).then(alt.value(0.38)).otherwise(alt.value(0.05)),
            tooltip=["between:N", "weight:Q"],
        )
    )
    base = alt.Chart(alt.NamedData(nodes.name)).encode(**place)
    shapes = alt.Scale(domain=["character", "place"], range=["circle", "square"])
    marks = base.mark_point(filled=True, opacity=1).encode(
        color=colour,
        shape=alt.Shape(
            "kind:N",
            scale=shapes,
            legend=alt.Legend(orient="bottom", title=None, symbolFillColor=GREY),
        ),
        size=alt.Size(
            "strength:Q",
            scale=alt.Scale(range=[130, 800]),
            legend=_amounts("Strength of a node", symbolFillColor=GREY),
        ),
        tooltip=["name:N", "community:N", "strength:Q"],
    )
    heaviest = strongest[0][1]
    beside = alt.expr(f"datum.side * (12 + 9 * sqrt(datum.strength / {heaviest}))")
    names = base.mark_text(dy=beside, fontSize=11, fontWeight=500, color=INK, limit=_NAME).encode(
        text="name:N"
    )
    numbers = base.transform_filter("datum.community != 'other'")
    numbers = numbers.mark_text(color="white", fontSize=10, fontWeight=600)
    zoom = alt.selection_interval(name="zoom", bind="scales", zoom="wheel![event.ctrlKey]")
    caption = (
        f"The {chosen.graph} network of {chosen.book}: {len(nodes.rows)} of its "
        f"{len(chosen.network.nodes):,} nodes, the strongest, with their {len(edges.rows)} "
        "heaviest edges. The number in a node is its community's."
    )
    layers = [lines, marks.add_params(hover, zoom), numbers.encode(text="community:N"), names]
    return alt.layer(*layers).properties(width=_WIDTH, height=_HEIGHT, description=caption)


def timeline(tables: ResultTables, chosen: SelectedNetwork) -> Any:
    """Draw the place that was last named, wherever a main character appears."""
    book, stars = chosen.book, chosen.stars
    people = [
        who for who, _ in Counter(w for star in stars for w in star.characters).most_common(_ROWS)
    ]
    visits = Counter(star.place for star in stars for who in star.characters if who in people)
    places = [chosen.name(place) for place, _ in visits.most_common(len(_HUES))]
    reader, length = reverse("reader:read", args=[chosen.slug]), book.body_end - book.body_start
    table = tables.table(
        "timeline",
        "",
        (
            {"character": chosen.name(who), "at": (name := chosen.name(star.place))}
            | {"place": name if name in places else _ELSEWHERE}
            | {"link": f"{reader}?at={star.characters[who]}"}
            | {"time": (star.span.start - book.body_start) / length}
            | {"end": (star.span.end - book.body_start) / length}
            for who in people
            for star in stars
            if who in star.characters
        ),
    )
    scale = alt.Scale(domain=[*places, _ELSEWHERE], range=[*_HUES[: len(places)], f"{GREY}66"])
    bars = alt.Chart(alt.NamedData(table.name), width=_WIDTH - 130, height=alt.Step(20))
    caption = f"The place that was last named or set, wherever a character of {book} appears."
    return (
        bars.properties(description=caption)
        .mark_bar(height=14)
        .encode(
            x=time_axis(),
            x2="end:Q",
            y=nominal(alt.Y, table, "character"),
            color=alt.Color(
                "place:N", scale=scale, legend=alt.Legend(orient="bottom", title=None, columns=5)
            ),
            tooltip=["character:N", "at:N"],
        )
    )


def change(tables: ResultTables, chosen: SelectedNetwork) -> Any:
    """Draw each main character's community in each chapter."""
    people = [
        n for n, _ in Counter(chosen.network.strengths).most_common() if n in chosen.graphs.people
    ]
    chapters = metrics.chapters(chosen)
    table = tables.table(
        "change",
        "",
        (
            {"character": chosen.name(who), "chapter": chosen.first + one.position}
            | {"heading": chosen.chapters[one.position][0]}
            | {"community": _community(one.book_community[who])}
            for who in people[:_ROWS]
            for one in chapters
            if who in one.book_community
        ),
    )
    numbers = list(range(chosen.first, chosen.first + len(chosen.chapters)))
    axis = alt.Axis(labelAngle=0, labelOverlap=True, ticks=False, labelPadding=4, labelSeparation=6)
    cells = alt.Chart(alt.NamedData(table.name), width=_WIDTH - 130, height=alt.Step(20))
    caption = (
        f"The communities of each chapter of {chosen.book}. Each chapter is divided on its own, "
        "and each part is marked as the book's community that weighs most in it."
    )
    return (
        cells.properties(description=caption)
        .mark_rect(height=15, width={"band": 0.85})
        .encode(
            x=alt.X("chapter:O", title="Chapter", scale=alt.Scale(domain=numbers), axis=axis),
            y=nominal(alt.Y, table, "character"),
            color=_by_community(
                number for one in chapters for number in one.book_community.values()
            ),
            tooltip=["character:N", "heading:N", "community:N"],
        )
    )


def dendrogram(tables: ResultTables, chosen: SelectedNetwork, community: int) -> Any:
    """Draw the order in which one community's strongest members are joined."""
    strengths = chosen.network.strengths
    members = sorted(chosen.communities.members(community), key=lambda node: -strengths[node])
    own = chosen.network.among(set(members[:_LEAVES]))
    leaves, lines = trees.lay_out(own.tree(), _LEAVES) if own.nodes else ([], [])
    nodes = [own.nodes[leaf] for leaf in leaves] or members[:_LEAVES]
    kinds = ["place" if node in chosen.graphs.places else "character" for node in nodes]
    rows = tree_rows(list(map(chosen.name, nodes)), kinds, lines)
    return dendrogram_chart(tables.table("tree", "", rows), "Order of joining").properties(
        width=340,
        description=f"The {len(nodes)} strongest members of community {community} of "
        f"{chosen.book}, joined by greedy modularity.",
    )


def intervals(tables: ResultTables, chosen: SelectedNetwork) -> Any:
    """Draw the first and last mention of the most named people and places."""
    common = sorted(metrics.intervals(chosen), key=lambda row: -row["mentions"])[:24]
    rows: list[metrics.Row] = [row | {"type": Entity.Type(row["type"]).label} for row in common]
    table = tables.table("intervals", "", sorted(rows, key=lambda row: -row["importance"]))
    bars = alt.Chart(alt.NamedData(table.name), width=340, height=alt.Step(18))
    caption = (
        f"The first and last mention of the {len(rows)} most named people and places of "
        f"{chosen.book}, in order of importance."
    )
    # Without an outline, a single mention would have no width.
    outline: dict[str, Any] = {"stroke": GREY, "strokeWidth": 0.5}
    importance = alt.Tooltip("importance:Q", format=".2f")
    return (
        bars.properties(description=caption)
        .mark_bar(height=10, **outline)
        .encode(
            x=time_axis(),
            x2="end:Q",
            y=nominal(alt.Y, table, "name"),
            color=alt.Color(
                "type:N", sort=["person"], legend=alt.Legend(orient="bottom", title=None)
            ),
            tooltip=["name:N", "mentions:Q", "first_token:Q", "last_token:Q", importance],
        )
    )


def sizes(tables: ResultTables, chosen: SelectedNetwork, name: str = "sizes") -> Any:
    """Draw bars of each community's characters and places."""
    rows = list(metrics.communities(chosen))
    kinds = [kind for kind in ("characters", "places") if any(row[kind] for row in rows)]
    part = f"the {_COMMUNITIES} heaviest of " if len(rows) > _COMMUNITIES else ""
    table = tables.table(
        name,
        f"The sizes of {part}the {len(rows)} communities in the {chosen.graph} network of "
        f"{chosen.book}, which has {len(chosen.network.nodes):,} nodes.",
        (
            {"community": f"Community {row['community']}", "kind": kind, "nodes": row[kind]}
            for row in rows[:_COMMUNITIES]
            for kind in kinds
        ),
    )
    chart = plots.bars(table, "nodes", "community", colour="kind", label="nodes")
    return chart.properties(width=340, description=table.caption)


def aliases(tables: ResultTables, chosen: SelectedNetwork, name: str = "aliases") -> Any:
    """Draw the alias network: each character on the left, joined to their names on the right."""
    names = defaultdict(list)
    for row in metrics.aliases(chosen):
        names[row["id"]].append(row)
    rows, top = [], 0.0
    for own in list(names.values())[:_CHARACTERS]:
        shown = own[:_ALIASES]
        rows += [
            {"name": row["name"], "alias": f"{row['alias']} ({row['mentions']:,})"}
            | {"place": top + rank, "hub": top + (len(shown) - 1) / 2, "is_first": rank == 0}
            for rank, row in enumerate(shown)
        ]
        top += len(shown) + 0.5
    table = tables.table(
        name,
        f"The alias network of {chosen.book}: the {min(len(names), _CHARACTERS)} most named of the "
        f"{len(names):,} characters who have several names, each joined to up to {_ALIASES} of "
        "them. The mentions of each name are in brackets.",
        rows,
    )
    scale = alt.Scale(domain=[top - 1, -0.5], nice=False, zero=False)
    base = alt.Chart(alt.NamedData(table.name))
    hubs = base.encode(x=alt.value(150), y=alt.Y("hub:Q", axis=None, scale=scale))
    leaves = base.encode(x=alt.value(220), y=alt.Y("place:Q", axis=None, scale=scale))
    once = hubs.transform_filter("datum.is_first")
    return alt.layer(
        hubs.mark_rule(color=GREY).encode(x2=alt.value(220), y2="place:Q"),
        once.mark_point(filled=True, size=70, opacity=1),
        once.mark_text(align="right", dx=-9, limit=140, fontWeight=600).encode(text="name:N"),
        leaves.mark_point(filled=True, size=25, color=GREY, opacity=1),
        leaves.mark_text(align="left", dx=7, limit=190).encode(text="alias:N"),
    ).properties(width=420, height=round(14 * top), description=table.caption)


def book_charts(chosen: SelectedNetwork) -> dict[str, Callable[..., Any]]:
    """Return those of `sizes` and `aliases` that have something to show, by name."""
    shown = {sizes: chosen.network.nodes, aliases: metrics.aliases(chosen)}
    return {chart.__name__: chart for chart, content in shown.items() if content}


def _amounts(title: str, **symbols: Any) -> Any:
    return alt.Legend(orient="bottom", title=title, titleOrient="left", tickCount=3, **symbols)


def _sides(nodes: Mapping[int, tuple[float, float, str]]) -> dict[int, int]:
    """-1 for a label above its node, or 1 below it where an earlier label is in the way."""
    sides: dict[int, int] = {}
    taken: list[tuple[float, float, float]] = []
    for node, (x, y, name) in nodes.items():
        across, down = x * _WIDTH / (1 + 2 * _SIDE), -y * _HEIGHT / (1 + 2 * _TOP)
        half = min(_NAME, _LETTER * len(name)) / 2
        near = [top for left, top, reach in taken if abs(left - across) < reach + half]
        free = (s for s in (-1, 1) if all(abs(down + s * _LINE - top) > _LINE for top in near))
        sides[node] = next(free, -1)
        taken.append((across, down + sides[node] * _LINE, half))
    return sides


def _community(number: int) -> str:
    return str(number) if 0 < number <= len(_HUES) else "other"


def _by_community(numbers: Iterable[int]) -> Any:
    """A community has the same colour in every picture."""
    shown = sorted({number for number in numbers if number <= len(_HUES)})
    scale = alt.Scale(
        domain=[*map(str, shown), "other"], range=[*(_HUES[n - 1] for n in shown), GREY]
    )
    return alt.Color(
        "community:N",
        scale=scale,
        legend=alt.Legend(orient="bottom", title="Community", titleOrient="left"),
    )
