import io
import zipfile
from xml.etree import ElementTree

import numpy as np
import pytest
from django.core.management import call_command

from analysis.errors import UserError
from narrdb.charts import plots
from narrdb.charts.dendrogram import dendrogram_chart, tree_rows
from narrdb.charts.files import Figure, PrintFormat
from narrdb.charts.style import for_page
from narrdb.tables.results import ResultTables
from tests.printed import pdf_size, pdf_texts, png_is_grey, png_width_and_dpi
from tests.studying import run

COLUMN_IN_GREY = PrintFormat("column", "greyscale")
QUERY = "width=column&style=greyscale"
GROUPS = ["comedies", "The Life and Strange Surprizing Adventures of Robinson Crusoe", "tales"]
POLES = {f"axis {number}": (f"low {number}", f"high {number}") for number in range(7)}
ENDS = ("low", "high")
TABLES = ResultTables()
CURVES = TABLES.table(
    "curves",
    "",
    (
        {"axis": axis, "group": group, "books": 5 + place, "time": time, "book": book}
        | {"value": (value := np.sin(3 * time + place)), "middle": 0.0}
        | {"low": value - 0.2 if place else None, "high": value + 0.2 if place else None}
        for axis in POLES
        for place, group in enumerate(GROUPS)
        for book in (None, "one")
        for time in (0, 0.5, 1)
    ),
)
ROWS = TABLES.table(
    "rows",
    "",
    (
        {"panel": panel, "name": name, "model": model, "rank": 2 * place + (model == "b")}
        | {"share": 0.2 + place / 5, "from": 0.1, "to": 0.9, "chance": 0.3, "stars": "**"}
        for panel in ("first", "second", "third")
        for place, name in enumerate(GROUPS)
        for model in "ab"
    ),
)
TREE = TABLES.table(
    "tree", "", tree_rows(GROUPS, "xxy", [(0, 0, 0, 1), (1, 0, 1, 1), (0, 1, 1, 1)])
)
BY_AXIS = {"panel": "axis", "poles": POLES}
BY_ROW = {"colour": "model", "interval": ("from", "to"), "chance": "chance", "panel": "panel"}
CHARTS = {
    "lines": lambda: plots.lines(CURVES, "value", colour="group", n="books", band=ENDS, **BY_AXIS),
    "about_mean": lambda: plots.about_mean(
        CURVES, "value", "middle", title="Cosine", own_scales="y", **BY_AXIS
    ),
    "against_band": lambda: plots.against_band(
        CURVES, "value", ("low", "middle", "high"), "Cosine", **BY_AXIS
    ),
    "spaghetti": lambda: plots.spaghetti(CURVES, "book", "Z-score", panel="group"),
    "steps": lambda: plots.steps(CURVES, "time", "value", colour="group"),
    "scatter": lambda: plots.scatter(
        CURVES, "time", "value", colour="group", label="axis", is_ordered=True
    ),
    "histogram": lambda: plots.histogram(CURVES, "value", colour="group", reference=0),
    "boxes": lambda: plots.boxes(CURVES, "value", "axis", panel="group", poles=ENDS),
    "dots": lambda: plots.dots(ROWS, "share", "name", reference=0, **BY_ROW),
    "bars": lambda: plots.bars(ROWS, "share", "name", label="stars", **BY_ROW),
    "shares": lambda: plots.shares(ROWS, "share", "name", mark="chance", colour="model"),
    "ranking": lambda: plots.ranking(ROWS, "share", "name", "model", "ab", panel="panel"),
    "heatmap": lambda: plots.heatmap(ROWS, "share", "name", "panel", label="stars", has_value=True),
    "against_null": lambda: plots.against_null(ROWS, "share", "to", "Accuracy", panel="panel"),
    "dendrogram": lambda: dendrogram_chart(TREE),
}


def whole(chart, *tables):
    return chart.to_dict() | {"datasets": {one.name: one.rows for one in tables or TABLES.tables}}


def texts(svg):
    elements = ElementTree.fromstring(svg).iterfind(".//{*}text")
    return [" ".join(one.itertext()) for one in elements if one.get("opacity") != "0"]


def drawn(name, role, chosen=None):
    """The marks of this role in a chart's SVG."""
    picture = Figure(whole(CHARTS[name]()), chosen or PrintFormat()).file("svg")
    return ElementTree.fromstring(picture).findall(f".//*[@aria-roledescription='{role}']")


def check_pdf(data, width):
    assert pdf_size(data)[0] == width
    assert pdf_size(data)[1] <= 230
    assert 7 <= min(size for _, size in pdf_texts(data)) < 8


@pytest.mark.parametrize("name", CHARTS)
def test_every_chart_fits_a_page_and_in_greyscale_a_column(name):
    chart = whole(CHARTS[name]())
    column = Figure(chart, COLUMN_IN_GREY)

    check_pdf(Figure(chart).file("pdf"), 170)
    check_pdf(column.file("pdf"), 85)
    assert ElementTree.fromstring(column.file("svg")).get("width") == "85mm"
    assert png_width_and_dpi(png := column.file("png")) == (85, 400)
    assert png_is_grey(png)


def test_a_figure_names_its_poles_sizes_and_bands():
    figure = Figure(whole(CHARTS["lines"]()), PrintFormat("column"))
    shown = texts(figure.file("svg"))

    assert [text for text in shown if text[0] in "↑↓"] == [
        text for low, high in POLES.values() for text in (f"↑ {high}", f"↓ {low}")
    ]
    assert {"comedies (n = 5)", f"{GROUPS[1]} (n = 6)", "95% band"} <= set(shown)
    assert not any("own" in text for text in shown)
    assert not png_is_grey(figure.file("png"))


def test_an_interval_that_no_row_has_is_not_in_the_legend():
    table = ResultTables().table("t", "", [{"row": "a", "value": 1, "low": None, "high": None}])
    chart = plots.dots(table, "value", "row", interval=ENDS)

    assert plots.INTERVAL not in texts(Figure(whole(chart, table)).file("svg"))


@pytest.mark.parametrize(
    ("name", "role", "attribute", "groups"),
    [("steps", "line mark", "stroke-dasharray", 3), ("dots", "point", "d", 2)],
)
def test_groups_differ_by_more_than_colour(name, role, attribute, groups):
    assert len({mark.get(attribute) for mark in drawn(name, role)}) == groups


def test_groups_of_bars_differ_by_hatching():
    fills = {bar.get("fill") for bar in drawn("histogram", "bar")}

    assert {fill.rpartition("-")[0] for fill in fills} == {"", "url(#hatch-1", "url(#hatch-2"}


def test_panels_with_their_own_scales_say_so():
    chart, note = whole(CHARTS["about_mean"]()), "Each panel has its own vertical scale."
    figure = Figure(chart | {"description": "Arcs."})

    assert for_page(chart)["title"]["text"] == note
    assert note in texts(figure.file("svg"))
    assert figure.file("txt").decode() == f"Arcs. {note}\n"


def test_labels_that_would_overlap_are_left_out_and_the_caption_says_so():
    table = ResultTables().table("t", "", [{"x": 0, "y": 0, "name": name} for name in "abcdef"])
    figure = Figure(whole(plots.scatter(table, "x", "y", label="name"), table))

    assert set(texts(figure.file("svg"))) & set("abcdef") == set("abc")
    assert figure.file("txt") == b"Labels that would overlap are left out.\n"


def test_a_study_is_printed_as_asked_by_the_command_and_the_api(corpus, admin_client, tmp_path):
    options = ["--set=book=book-00", "--set=axes=gender", "--figures", "pdf", "--width=column"]
    call_command("study", "similar", f"--output={tmp_path}", *options)
    study = run("similar", book="book-00", axes="gender")
    address = f"/api/v1/studies/{study.pk}/"

    check_pdf((tmp_path / "arcs.pdf").read_bytes(), 85)
    assert (tmp_path / "arcs.txt").read_text().startswith(study.charts.get(name="arcs").caption)
    check_pdf(admin_client.get(f"{address}charts/arcs.pdf").getvalue(), 170)
    assert png_is_grey(admin_client.get(f"{address}charts/arcs.png?{QUERY}").getvalue())
    assert admin_client.get(f"{address}charts/arcs.pdf?width=wide").status_code == 400
    with zipfile.ZipFile(io.BytesIO(admin_client.get(f"{address}all.zip?{QUERY}").getvalue())) as z:
        check_pdf(z.read("arcs.pdf"), 85)
        assert png_is_grey(z.read("arcs.png"))
        assert z.read("arcs.txt") == (tmp_path / "arcs.txt").read_bytes()


def test_a_books_own_figures(book, admin_client, tmp_path):
    address = f"/api/v1/books/{book.slug}/figures/"
    call_command("export_figure", book.slug, "arcs", f"--output={tmp_path}/a.pdf", "--width=column")
    one = texts(admin_client.get(f"{address}arcs.svg?axis=class").getvalue())

    check_pdf((tmp_path / "a.pdf").read_bytes(), 85)
    assert (tmp_path / "a.pdf.txt").read_text().startswith(f"The arcs of {book}")
    assert [text for text in one if text[0] in "↑↓"] == ["↑ rich", "↓ poor"]
    assert "↑ positive" in texts(admin_client.get(f"{address}emotion.svg?window=50").getvalue())
    for wrong in ("arcs.svg?axis=none", "arcs.svg?window=50", "emotion.svg?voice=0"):
        assert admin_client.get(address + wrong).status_code == 400, wrong
    assert admin_client.get(f"{address}cast.svg").status_code == 404
    with pytest.raises(UserError, match="endings"):
        call_command("export_figure", book.slug, "arcs", f"--output={tmp_path}/a.gif")

    pages = {
        "emotion/?window=50": ("arc", "shape"),
        "network/?graph=conversation": ("network", "timeline", "change", "dendrogram", "intervals"),
    }
    for page, names in pages.items():
        for name in names:
            asked = f"/books/{book.slug}/{page}&figure={name}&{QUERY}&image="
            check_pdf(admin_client.get(f"{asked}pdf").content, 85)
    assert png_is_grey(admin_client.get(f"{asked}png").content)
    assert str(book) in admin_client.get(f"{asked}txt").text
    assert admin_client.get(f"{asked}pdf&style=sepia").status_code == 400


def test_the_choice_on_a_page_goes_into_its_downloads(page, live_server, book, admin_client):
    session = admin_client.cookies["sessionid"].value
    page.context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])
    page.goto(f"{live_server.url}/books/{book.slug}/")
    page.get_by_label("Width and style").select_option(label="Column width, greyscale")
    page.reload()
    page.get_by_label("Arcs to download").select_option(label="Class")
    with page.expect_download() as started:
        page.locator("#arcs").get_by_role("link", name="PNG").click()
    data = started.value.path().read_bytes()

    assert started.value.suggested_filename == f"{book.slug}-arcs-class.png"
    assert png_width_and_dpi(data) == (85, 400)
    assert png_is_grey(data)
