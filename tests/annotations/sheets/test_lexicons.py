import io
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from analysis.errors import UserError
from analysis.languages import profile
from annotations.sheets.lexicons import read_lexicon

FIRST = (
    "joy\t1.000\t0.750\t0.500\nnull\t0.250\t0.000\t0.125\n"
    '"\t0.5\t0.5\t0.5\nCafé au lait\t0.5\t0\t1\n'
)
SECOND = (
    "term\tvalence\tarousal\tdominance\njoy\t1\t0.5\t0\nnull\t-0.5\t-1\t-0.75\n"
    '"\t0\t0\t0\ncafé au lait\t0\t-1\t1\n'
)
ENGLISH = profile("en")
SCORES = {
    "joy": [1, 0.75, 0.5],
    "null": [0.25, 0, 0.125],
    '"': [0.5] * 3,
    "café au lait": [0.5, 0, 1],
}


def zipped(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return buffer.getvalue()


def workbook(text):
    book = Workbook()
    for word, *scores in (line.split("\t") for line in text.splitlines()):
        book.active.append([word, *map(float, scores)])
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


@pytest.mark.parametrize(
    "data",
    [
        FIRST.encode(),
        SECOND.encode(),
        f"Word\tValence\tArousal\tDominance\n{FIRST}".replace("\n", "\r\n").encode("utf-16"),
        f"My list, 2024\n\n{SECOND}\n\n".upper()
        .replace("\t", ";")
        .replace(".", ",")
        .encode("cp1252"),
        SECOND.replace('"', '""""').replace("\t", ", ").encode("utf-8-sig"),
        workbook(FIRST),
        zipped(
            {
                "NRC/README.txt": "Read this.",
                "NRC/NRC-VAD-Lexicon-ForVariousLanguages.txt": "joy\t0\n",
                "NRC/BipolarScale/NRC-VAD-Lexicon.txt": "joy\t0\n",
                "NRC/NRC-VAD-Lexicon.txt": FIRST,
                "__MACOSX/._NRC-VAD-Lexicon.txt": "x",
            }
        ),
    ],
    ids=["v1", "v2", "header", "excel", "commas", "xlsx", "zip"],
)
def test_every_way_of_saving_gives_the_same_scores(data):
    assert read_lexicon(data, ENGLISH).words.scores == SCORES


def test_columns_go_by_their_headings():
    words = read_lexicon(b"Word,Ranking,Aro,Valence (mean)\nzoo,20003,0.52,0.76\n", ENGLISH).words
    assert (words.dimensions, words.scores) == (("valence", "arousal"), {"zoo": [0.76, 0.52]})


@given(
    st.sampled_from([(0, 1), (-1, 1), (1, 5), (1, 7), (1, 9), (-3, 3), (-5, 5), (0, 100)]),
    st.integers(0, 8),
)
def test_the_scale_is_found_or_given(scale, eighths):
    low, high = scale
    data = f"a\t{low}\nb\t{high}\nc\t{low + (high - low) * eighths / 8}".encode()
    assert read_lexicon(data, ENGLISH).words.scores == {"a": [0], "b": [1], "c": [eighths / 8]}
    assert read_lexicon(data, ENGLISH, (low, 2 * high - low)).words.scores["b"] == [0.5]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "No line has a word"),
        (b"good\nbad\n", "No line has a word"),
        (b"word\tvalence\n", "no words with scores"),
        (b"good\t1\nbad\tnan\nugly\n", "Line 2: The valence of 'bad' is 'nan'.*Line 3"),
        (b"good\t1\t0\n", "Add a header"),
        (b"good\t1000\n", "give the scale"),
        (b"id,spelling,valence\n1,good,0.9\n2,bad,0.1\n", "first column holds numbers"),
        (b"word,mean,sd,n\nhappy,8.2,1.1,20\n", "Add a header"),
        (b"word,valence\nhappy,0,9\n", "too many cells"),
        (b"word\temotion\tscore\noutraged\tanger\t0.96\n", "several emotions"),
        (zipped({"paper.pdf": "x"}), "no word list"),
        (b"PK\x03\x04 cut short", "damaged"),
    ],
)
def test_a_bad_file_says_why(data, message):
    with pytest.raises(UserError, match=message):
        read_lexicon(data, ENGLISH)
