from analysis.corpora import brat
from analysis.languages import profile

TEXT = "Mme Aubry vit sa voiture.\n— Venez, dit-elle, à Rouen.\nUn chien aboya."


def at(words):
    return f"{TEXT.index(words)} {TEXT.index(words) + len(words)}"


def test_mentions_chains_and_sources(tmp_path):
    layers = {
        "coref": [
            f"T1\tPER {at('Mme Aubry ')}\tMme Aubry ",
            f"T2\tPER {at('sa')}\tsa",
            f"T3\tVEH {at('sa voiture')}\tsa voiture",
            f"T4\tPER {at('-elle')}\t-elle",
            f"T5\tGPE {at('Rouen')}\tRouen",
            f"T6\tNO_PER {at('Un chien')}\tUn chien",
            "R1\tCoreference Arg1:T2 Arg2:T1\t",
            "R2\tCoreference Arg1:T4 Arg2:T2",
        ],
        "citations": [
            f"T1\tCitation {at('— Venez')};{at('à Rouen.')}\t— Venez à Rouen.",
            f"T2\tEntite {at('elle')}\telle",
            "R1\tSource Arg1:T2 Arg2:T1",
        ],
    }
    for layer, lines in layers.items():
        (tmp_path / layer).mkdir()
        (tmp_path / layer / "a.txt").write_text(TEXT, "utf-8")
        (tmp_path / layer / "a.ann").write_text("\n".join(lines), "utf-8")

    excerpt = brat.read_excerpt(tmp_path, "a", profile("fr").grammar)
    assert [(excerpt.text[slice(*one.span)], one.type, one.form) for one in excerpt.mentions] == [
        ("Mme Aubry", "PER", "name"),
        ("sa", "PER", "pronoun"),
        ("sa voiture", "VEH", "noun"),
        ("elle", "PER", "pronoun"),
        ("Rouen", "GPE", "name"),
    ]
    entities = [one.entity for one in excerpt.mentions]
    assert [entities.index(entity) for entity in entities] == [0, 0, 2, 0, 4]

    (quotation,) = brat.read_quotations(tmp_path, excerpt).quotations
    assert [excerpt.text[slice(*span)] for span in quotation.stretches] == ["— Venez", "à Rouen."]
    assert (quotation.speaker, quotation.kind) == ("Mme Aubry", "anaphoric")
