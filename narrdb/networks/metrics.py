"""The tables of Bleiweiss (2023) for one book, and those of its nodes and edges."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from analysis.inference.permutation_tests import PermutationTest
from analysis.networks.cooccurrence import weights
from analysis.networks.graphs import ChapterCommunities, communities_by_chapter
from narrdb.networks.selection import SelectedNetwork

Row = dict[str, Any]

_STRONGEST = 3  # members, by whom a community is known


def summary(chosen: SelectedNetwork) -> Row:
    """Return the metrics of its Tables 2 to 5. A star with no character is virtual."""
    sizes = np.array([1 + len(star.characters) for star in chosen.stars])
    named = sum(chosen.holds(one.offset) for one in chosen.graphs.named_people)
    physical, some = int((sizes > 1).sum()), len(sizes) > 0
    return {
        "character_mentions": named,
        "stars": len(sizes),
        "density": named / len(sizes) if some else None,
        "places": len({star.place for star in chosen.stars}),
        "star_nodes": int(sizes.sum()),
        **{
            name: getattr(sizes, name)() if some else None for name in ("min", "max", "mean", "std")
        },
        "physical": physical,
        "virtual": len(sizes) - physical,
        "physical_share": physical / len(sizes) if some else None,
        "communities": len(chosen.communities),
        **with_chance("modularity", chosen.modularity_test),
    }


def with_chance(name: str, test: PermutationTest | None) -> Row:
    """Return the columns of a score, its chance level, that level's 95th percentile, and p."""
    parts = {"": "observed", "_chance": "chance", "_chance_high": "chance_high", "_p": "p"}
    return {name + ending: test and getattr(test, part) for ending, part in parts.items()}


def communities(chosen: SelectedNetwork) -> Iterator[Row]:
    """Yield each community's size and strongest members, as in its Table 4."""
    strengths = Counter(chosen.network.strengths)
    ranked, own = [node for node, _ in strengths.most_common()], chosen.communities.membership
    for number in range(1, len(chosen.communities) + 1):
        members = [node for node in ranked if own[node] == number]
        located = len(chosen.graphs.places.intersection(members))
        yield {
            "community": number,
            "nodes": len(members),
            "characters": len(members) - located,
            "places": located,
            "strongest": "; ".join(map(chosen.name, members[:_STRONGEST])),
        }


def aliases(chosen: SelectedNetwork) -> list[Row]:
    """Return the names of each character who has several, as in its Figure 3."""
    names: dict[int, list[Row]] = defaultdict(list)
    for (who, alias), count in chosen.names.most_common():
        names[who].append({"id": who, "name": chosen.name(who), "alias": alias, "mentions": count})
    ranked = sorted(names.values(), key=lambda own: -sum(row["mentions"] for row in own))
    return [row for own in ranked if len(own) > 1 for row in own]


def places(chosen: SelectedNetwork) -> Iterator[Row]:
    """Yield each place's stars and density of characters, as in its Figure 2."""
    stars = defaultdict(list)
    for star in chosen.stars:
        stars[star.place].append(star)
    for place, own in sorted(stars.items(), key=lambda item: -len(item[1])):
        yield {
            "place": chosen.name(place),
            "type": chosen.graphs.entities[place].type,
            "stars": len(own),
            "virtual": sum(not star.characters for star in own),
            "characters": len({who for star in own for who in star.characters}),
            "density": sum(len(star.characters) for star in own) / len(own),
        }


def intervals(chosen: SelectedNetwork) -> list[Row]:
    """Return each node's first and last mention, as in its Figure 6.

    Importance is the interval's share of the story x how late it ends.
    """
    graphs, offsets = chosen.graphs, defaultdict(list)
    for offset, entity in sorted({*graphs.named_people, *graphs.named_places, *chosen.hubs}):
        if chosen.holds(offset):
            offsets[entity].append(offset)
    start, length = chosen.book.body_start, chosen.book.body_end - chosen.book.body_start
    rows = [
        {
            "name": chosen.name(entity),
            "type": graphs.entities[entity].type,
            "mentions": len(own),
            "first_token": graphs.token(own[0]),
            "last_token": graphs.token(own[-1]),
            "time": (own[0] - start) / length,
            "end": (own[-1] - start) / length,
            "importance": (own[-1] - own[0]) * (own[-1] - start) / length**2,
        }
        for entity, own in offsets.items()
    ]
    return sorted(rows, key=lambda row: -row["importance"])


def nodes(chosen: SelectedNetwork) -> list[Row]:
    """Return each node's community and centralities, the strongest first."""
    rows = [
        {"id": node, "name": chosen.name(node), "type": chosen.graphs.entities[node].type}
        | {"community": chosen.communities.membership[node], **own}
        for node, own in chosen.network.centralities().items()
    ]
    return sorted(rows, key=lambda row: -row["strength"])


def edges(chosen: SelectedNetwork) -> Iterator[Row]:
    """Yield the edges, the heaviest first."""
    for (source, target), weight in Counter(chosen.network.weights).most_common():
        names = {"source": chosen.name(source), "target": chosen.name(target)}
        yield names | {"weight": weight, "source_id": source, "target_id": target}


def chapters(chosen: SelectedNetwork) -> list[ChapterCommunities]:
    """Return each chapter's own communities."""
    own, given = map(weights, chosen.chapter_cooccurrences), chosen.given
    return list(communities_by_chapter(own, chosen.communities, given["method"], given["seed"]))


def change(chosen: SelectedNetwork) -> Iterator[Row]:
    """Yield each chapter's modularity and continuity, with their chance levels."""
    for tests in chosen.chapter_tests:
        one = tests.chapter
        yield {
            "chapter": chosen.first + one.position,
            "heading": chosen.chapters[one.position][0],
            "nodes": len(one.book_community),
            "communities": len(one.communities),
            "modularity": one.communities.modularity,
            "modularity_chance": tests.modularity.chance,
            "continuity": one.continuity,
            "continuity_chance": tests.continuity and tests.continuity.chance,
        }
