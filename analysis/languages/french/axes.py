"""The seven axes of paper 000, with its seed words put into French by a model.

A word is replaced where its translation is ambiguous: "lui" and "son" are of either gender,
"bien" is mostly an adverb, and "droit" is also the law.
"""

from analysis.axes.seeds import Seeds, pole

AXES = (
    Seeds(
        "gender",
        pole("masculine", "homme masculin il ils garçon monsieur"),
        pole("feminine", "femme féminin elle elles fille madame"),
    ),
    Seeds(
        "morality",
        pole("good", "bon vertu noble juste moral"),
        pole("evil", "mal mauvais méchant injuste immoral"),
    ),
    Seeds(
        "class",
        pole("rich", "riche fortuné noble patron supérieur"),
        pole("poor", "domestique ouvrier paysan subalterne pauvre indigent"),
    ),
    Seeds(
        "collectivity",
        pole("together", "nous notre ensemble communauté social"),
        pole("alone", "séparé seul isolé je moi indépendant"),
    ),
    Seeds(
        "nature",
        pole("nature", "forêt plage rivière ruisseau montagne ciel soleil terre nature"),
        pole(
            "artifice",
            "artificiel machine technique fabriquer manufacture art écriture ville bâtiment rue",
        ),
    ),
    Seeds(
        "emotional",
        pole(
            "feeling",
            "ressentir sentiment sensation cœur passion amour haine désir joie douleur heureux "
            "triste colère",
        ),
        pole(
            "reason",
            "calculer raison rationnel juger mesurer argumenter plan utiliser penser organiser",
        ),
    ),
    Seeds(
        "order",
        pole("order", "organiser ordre règles lois prévoir stable contrôle plan hiérarchie"),
        pole("disorder", "chaos désordre changement anarchie fou perturber"),
    ),
)
