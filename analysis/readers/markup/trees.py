"""Looking into XML without regard to namespaces, which real files often get wrong."""

from lxml import etree

from analysis.readers.document import one_line

Element = etree._Element


def tag_of(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def attribute(element: Element | None, name: str) -> str:
    """The value of the attribute with this local name."""
    items = element.items() if element is not None else []
    return next((value for key, value in items if key.rpartition("}")[2] == name), "")


def find_all(element: Element | None, path: str) -> list[Element]:
    """The matches of a path such as `titleStmt/author`, which may start at any depth."""
    steps = "/".join(f"{{*}}{step}" for step in path.split("/"))
    return element.findall(f".//{steps}") if element is not None else []


def find(element: Element | None, path: str) -> Element | None:
    return next(iter(find_all(element, path)), None)


def words_of(element: Element | None) -> str:
    return one_line("".join(element.itertext())) if element is not None else ""
