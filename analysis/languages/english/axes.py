"""The seven axes of paper 000, with the seed words of its Table 1."""

from analysis.axes.seeds import Seeds, pole

AXES = (
    Seeds(
        "gender",
        pole("masculine", "man male he him his guy"),
        pole("feminine", "woman female she her hers gal"),
    ),
    Seeds(
        "morality",
        pole("good", "good virtue noble right moral"),
        pole("evil", "evil bad wicked wrong immoral"),
    ),
    Seeds(
        "class",
        pole("rich", "rich wealthy noble manager superior"),
        pole("poor", "servant worker peasant subordinate poor impoverished"),
    ),
    Seeds(
        "collectivity",
        pole("together", "us we together community social"),
        pole("alone", "separate alone apart I me independent"),
    ),
    Seeds(
        "nature",
        pole("nature", "forest beach river stream mountain sky sun earth nature"),
        pole(
            "artifice",
            "artificial machine technology make manufacture art writing city building street",
        ),
    ),
    Seeds(
        "emotional",
        # The table lists "love" twice; it counts once here.
        pole(
            "feeling", "feel feeling sense heart passion love hate desire joy pain happy sad anger"
        ),
        pole("reason", "calculate reason rational judge measure argue plan use think organize"),
    ),
    Seeds(
        "order",
        pole("order", "organize order rules laws predict stable control plan hierarchy"),
        pole("disorder", "chaos disorder change anarchy crazy disrupt"),
    ),
)
