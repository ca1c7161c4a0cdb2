"""The words that the speaker model tells apart. Its weights index these: retrain after a change."""

from collections.abc import Iterable

import numpy as np

from analysis.document.turns import Indices


class Vocabulary:
    """Numbers groups of words from 1; any other word is 0. Words joined by | share a number."""

    def __init__(self, groups: str) -> None:
        self._numbers = {
            word: number
            for number, group in enumerate(groups.split(), start=1)
            for word in group.split("|")
        }
        self.size = len(groups.split()) + 1

    def number(self, words: Iterable[str]) -> Indices:
        return np.array([self._numbers.get(word, 0) for word in words], dtype=np.int64)


PRONOUNS = Vocabulary(
    "i me|myself my|mine you|ye|thou|thee|yourself your|yours|thy he|she "
    "him|himself|herself|him/her|him/herself her his|hers|his/her "
    "we|us|our|ourselves they|them|their|themselves it|its who|whom|whose"
)
NEIGHBOURS = Vocabulary(
    ", .|… ! ? ; : --|—|–|- \"|“|”|'|‘|’|«|» 's|’s to at with of and but oh|ah|o dear|dearest|poor "
    "my you then as|when|while that was|is|were had said|says am|'m|’m by for|from|on|upon|in"
)
VERBS = Vocabulary(
    "say reply|answer|return|rejoin|respond|retort ask|inquire|enquire|demand|query "
    "continue|add|resume|pursue|proceed|conclude go cry|exclaim|shout|scream|call repeat|echo "
    "think|reflect|wonder|muse interrupt|interpose|break begin whisper|murmur|mutter "
    "observe|remark|explain|declare speak|talk tell|assure look|stare|gaze|glance turn "
    "laugh|smile|grin|sigh nod|shake|shrug pause|stop|hesitate be have do make feel|know|seem "
    "hear|listen see|watch come|enter|appear leave sit|stand|rise|lean take|put|hold address"
)
OPENERS = Vocabulary(
    "yes|aye|ay|yeah no|nay oh|ah|o well and but why what who|where|when|how|which i you he|she "
    "it|that they|we then|so because do|did|does|are|is|have|will|would|can|shall not|never "
    "my|dear thank|thanks good very|quite|certainly|of|indeed|all now|come|look|listen|here "
    "the|a|an if mr.|mrs.|miss|sir besides|for|or"
)
ENDINGS = Vocabulary(", . ! ? ;|: --|—|–|-|---|---- ...|…|....")
