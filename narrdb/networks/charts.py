"""The charts of a network that both its page and the study of places draw."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import altair as alt

from narrdb.charts import GREY
from narrdb.networks import metrics
from narrdb.networks.choosing import Chosen
from narrdb.studies import figures
from narrdb.studies.findings import Findings

_COMMUNITIES = 20
_CHARACTERS, _ALIASES = 10, 6


def sizes(findings: Findings, chosen: Chosen, name: str = "sizes") -> Any:
    """Bars of each community's characters and places."""
    rows = list(metrics.communities(chosen))
    kinds = [kind for kind in ("characters", "places") if any(row[kind] for row in rows)]
    part = f"the {_COMMUNITIES} heaviest of " if len(rows) > _COMMUNITIES else ""
    sheet = findings.table(
        name,
        f"The sizes of {part}the {len(rows)} communities in the {chosen.graph} network of "
        f"{chosen.book}, which has {len(chosen.network.nodes):,} nodes.",
        (
            {"community": f"Community {row['community']}", "kind": kind, "nodes": row[kind]}
            for row in rows[:_COMMUNITIES]
            for kind in kinds
        ),
    )
    chart = figures.bars(sheet, "nodes", "community", colour="kind", label="nodes")
    return chart.properties(width=340, description=sheet.caption)


def aliases(findings: Findings, chosen: Chosen, name: str = "aliases") -> Any:
    """The alias network: each character on the left, joined to their names on the right."""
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
    sheet = findings.table(
        name,
        f"The alias network of {chosen.book}: the {min(len(names), _CHARACTERS)} most named of the "
        f"{len(names):,} characters who have several names, each joined to up to {_ALIASES} of "
        "them. The mentions of each name are in brackets.",
        rows,
    )
    scale = alt.Scale(domain=[top - 1, -0.5], nice=False, zero=False)
    base = alt.Chart(alt.NamedData(sheet.name))
    hubs = base.encode(x=alt.value(150), y=alt.Y("hub:Q", axis=None, scale=scale))
    leaves = base.encode(x=alt.value(220), y=alt.Y("place:Q", axis=None, scale=scale))
    once = hubs.transform_filter("datum.is_first")
    return alt.layer(
        hubs.mark_rule(color=GREY).encode(x2=alt.value(220), y2="place:Q"),
        once.mark_point(filled=True, size=70, opacity=1),
        once.mark_text(align="right", dx=-9, limit=140, fontWeight=600).encode(text="name:N"),
        leaves.mark_point(filled=True, size=25, color=GREY, opacity=1),
        leaves.mark_text(align="left", dx=7, limit=190).encode(text="alias:N"),
    ).properties(width=420, height=round(14 * top), description=sheet.caption)


def of_book(chosen: Chosen) -> dict[str, Callable[..., Any]]:
    """Return those of the two charts that have something to show, by name."""
    shown = {sizes: chosen.network.nodes, aliases: metrics.aliases(chosen)}
    return {chart.__name__: chart for chart, content in shown.items() if content}
