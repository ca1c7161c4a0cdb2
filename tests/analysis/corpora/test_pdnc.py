from analysis.corpora import pdnc
from analysis.document.spans import Span

CAST = """Character ID,Main Name,Aliases,Gender,Category
0,Ada Quill,"{'Miss Quill', 'Ada'}",F,major
1,The Porter,['Porter'],X,minor
"""
QUOTATIONS = """quoteByteSpans,speaker,addressees,quoteType,referringExpression
"[[24, 27]]",_group,[],,nan
"[[1, 4], [17, 20]]",Ada ,['Porter'],Explicit,said Ada
"""


def write_novel(folder):
    folder.mkdir()
    (folder / "novel_text.txt").write_text('"Go," said Ada, "go."\n\n"No."')
    (folder / "character_info.csv").write_text(CAST)
    (folder / "quotation_info.csv").write_text(QUOTATIONS)
    return folder


def test_quotations_come_in_order_under_main_names(tmp_path):
    novel = pdnc.read_novel(write_novel(tmp_path / "Gate"))
    assert novel.name == "Gate"
    assert novel.quotations == (
        pdnc.GoldQuotation((Span(1, 4), Span(17, 20)), "Ada Quill", ("The Porter",), "explicit"),
        pdnc.GoldQuotation((Span(24, 27),), "_group", (), "implicit"),
    )
    assert novel.cast == (
        pdnc.GoldCharacter("Ada Quill", ("Ada", "Miss Quill"), "female", "major"),
        pdnc.GoldCharacter("The Porter", ("Porter",), "unknown", "minor"),
    )


def test_test_novels_are_kept_out_of_training(tmp_path):
    training, held_back = (write_novel(tmp_path / name) for name in ("Gate", "HowardsEnd"))
    (tmp_path / "index.csv").touch()
    assert pdnc.training_folders(tmp_path) == [training]
    assert pdnc.test_folders(tmp_path) == [held_back]
