"""Parse XML from strangers."""

from lxml import etree

from analysis.readers.document import FormatError


def parse_xml(data: bytes) -> etree._Element:
    """Entities that the file itself defines are expanded, within libxml2's limits; no others."""
    parser = etree.XMLParser(
        resolve_entities="internal",
        no_network=True,
        load_dtd=False,
        remove_comments=True,
        remove_pis=True,
    )
    try:
        return etree.fromstring(data.lstrip(b" \t\r\n"), parser)
    except etree.XMLSyntaxError as error:
        raise FormatError(f"this XML is broken ({error.msg}); mend it or save it again.") from None
