"""The seven axes of paper 000, with the seed words of its Table 1."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Pole:
    label: str
    words: tuple[str, ...]


@dataclass(frozen=True)
class Seeds:
    name: str
    positive: Pole
    negative: Pole


def _pole(label: str, words: str) -> Pole:
    return Pole(label, tuple(words.split()))


DEFAULT_AXES = (
    Seeds(
        "gender",
        _pole("masculine", "man male he him his guy"),
        _pole("feminine", "woman female she her hers gal"),
    ),
    Seeds(
        "morality",
        _pole("good", "good virtue noble right moral"),
        _pole("evil", "evil bad wicked wrong immoral"),
    ),
    Seeds(
        "class",
        _pole("rich", "rich wealthy noble manager superior"),
        _pole("poor", "servant worker peasant subordinate poor impoverished"),
    ),
    Seeds(
        "collectivity",
        _pole("together", "us we together community social"),
        _pole("alone", "separate alone apart I me independent"),
    ),
    Seeds(
        "nature",
        _pole("nature", "forest beach river stream mountain sky sun earth nature"),
        _pole(
            "artifice",
            "artificial machine technology make manufacture art writing city building street",
        ),
    ),
    Seeds(
        "emotional",
        # The table lists "love" twice; it counts once here.
        _pole(
            "feeling", "feel feeling sense heart passion love hate desire joy pain happy sad anger"
        ),
        _pole("reason", "calculate reason rational judge measure argue plan use think organize"),
    ),
    Seeds(
        "order",
        _pole("order", "organize order rules laws predict stable control plan hierarchy"),
        _pole("disorder", "chaos disorder change anarchy crazy disrupt"),
    ),
)
