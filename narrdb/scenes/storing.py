"""Store the scenes that the stage `speakers` finds."""

from collections import Counter
from collections.abc import Mapping, Sequence

from analysis.document.scenes import ROLES
from analysis.document.scenes import Scene as FoundScene
from annotations import bulk
from annotations.models import Book, Scene, Turn


def store_scenes(
    book: Book, scenes: Sequence[FoundScene], turn_ids: Sequence[int], ids: Mapping[int, int]
) -> None:
    """Write the scenes that changed, and each turn's scene and listeners.

    `turn_ids` and `ids` give the rows of turns and characters. The speakers are in force by now.
    """
    rows = bulk.light_rows(book.turns.all(), "speaker_id", "scene", "listeners")
    turns = {turn.pk: turn for turn in rows}
    stored = {(row.start_char, row.depth): row for row in book.scenes.all()}
    added, changed, changed_turns = [], bulk.Changes(Scene), bulk.Changes(Turn)
    for position, scene in enumerate(scenes):
        spoken: Counter[int | None] = Counter()
        for index, listeners in scene.turns.items():
            # A turn that somebody has removed since is left to the next run.
            if turn := turns.pop(turn_ids[index], None):
                heard = [[ids[who], probability] for who, probability in listeners]
                changed_turns.set(turn, scene=position, listeners=heard)
                spoken[turn.speaker_id] += 1
        roles = sorted((ROLES.index(role), ids[who]) for who, role in scene.roles.items())
        values = {
            "position": position,
            "end_char": scene.span.end,
            "turns": len(scene.turns),
            "characters": [[pk, ROLES[role], spoken[pk]] for role, pk in roles],
        }
        if row := stored.pop((scene.span.start, scene.depth), None):
            changed.set(row, **values)
        else:
            added.append(
                {"book_id": book.pk, "start_char": scene.span.start, "depth": scene.depth} | values
            )
    for turn in turns.values():
        changed_turns.set(turn, scene=None, listeners=[])
    Scene.objects.filter(pk__in=[row.pk for row in stored.values()]).delete()
    changed.save()
    changed_turns.save()
    bulk.insert(Scene, added)
