"""Tell a story from the site round it, in a page that was saved or downloaded from the web."""

import re

from lxml.etree import Element

from analysis.readers.decoding import find, tag_of, text_of

# What archives of fan fiction, sites of serials and blogs call the element that holds the story.
_STORY = re.compile(
    r"userstuff\d*|articlebody|(?:story|chapter|entry|post)[-_]?(?:text|content|inner|body)"
)
_SITE = re.compile(
    r"landmark|(?:(?:site|page)[-_]?)?(?:footer|sidebar|masthead)|site[-_]?header|contentinfo"
    r"|navbar|menu|breadcrumbs?|comments?(?:[-_](?:area|list|section))?|feedback|kudos|reviews"
    r"|share(?:daddy|[-_]\w+)?|related[-_]\w+|cookies?(?:[-_]\w+)?|advert\w*"
)
_AUTHORS_NOTE = re.compile(r"authors?[-_]notes?(?:[-_]\w+)?|fff_\w*(?:notes|summary)")
_TITLE_END = re.compile(r" [-–—|] | Chapter \d|, an? .* fanfic")
_PROFILE = re.compile(r"/(?:u|users?|profile|authors?)/[^/]")
# A page's main element is the story if it holds this share of the text.
_MAIN_SHARE = 0.5


def roles_of(element: Element) -> set[str]:
    """Return an element's classes, id, `epub:type`, ARIA role and `itemprop`, in small letters."""
    names = ("class", "id", "role", "itemprop", "epub:type", "{http://www.idpf.org/2007/ops}type")
    words = " ".join(element.get(name, "") for name in names).lower().split()
    return {word.removeprefix("doc-") for word in words}


def story_elements(root: Element) -> list[Element]:
    """Return the elements that hold the story, or none if the page is not a site's."""
    named = [
        element
        for element in root.iter("{*}div", "{*}section", "{*}article")
        if any(map(_STORY.fullmatch, roles_of(element))) and text_of(element)
    ]
    outer = {above for element in named for above in element.iterancestors()}
    if innermost := [element for element in named if element not in outer]:
        return innermost
    size = len(text_of(find(root, "body")))
    for tag in ("{*}article", "{*}main"):
        found = list(root.iter(tag))
        if len(found) == 1 and len(text_of(found[0])) > size * _MAIN_SHARE:
            return found
    return []


def skip_reason(tag: str, roles: set[str]) -> str:
    """Return why an element is not the story wherever it stands, or else ""."""
    if tag in ("html", "body"):
        return ""
    # The Archive of Our Own sets summaries, notes and comments so.
    is_aside = tag == "blockquote" and any(role.startswith("userstuff") for role in roles)
    if is_aside or any(map(_AUTHORS_NOTE.fullmatch, roles)):
        return "note"
    if tag == "figcaption" or "caption" in roles:
        return "caption"
    return "other" if any(map(_SITE.fullmatch, roles)) else ""


def title_and_author(root: Element) -> tuple[str, str]:
    """Return the story's own title and author, which the site's stand beside."""
    in_head = text_of(find(root, "title"))
    shown = map(text_of, root.iter("{*}h1", "{*}h2", "{*}h3", "{*}b"))
    begun = (one for one in shown if one and _TITLE_END.match(f"{in_head} | ".removeprefix(one)))
    links = [link for link in root.iter("{*}a") if text_of(link)]
    authors = [link for link in links if "author" in link.get("rel", "").split()]
    authors = authors or [link for link in links if _is_credited(link)]
    named = [one for one in root.iter("{*}*") if roles_of(one) & {"byline", "author"}]
    author = text_of(next(iter(authors + named), None))
    title = next(begun, _TITLE_END.split(in_head)[0])
    return title, re.sub(r"(?i)^(?:by|author):? ", "", author)


def _is_credited(link: Element) -> bool:
    """Whether it leads to a member's page, after the word "by"."""
    above = link.getparent()
    if above is None or tag_of(above) == "body" or not _PROFILE.search(link.get("href", "")):
        return False
    return bool(re.search(rf"(?i)\bby:? ?{re.escape(text_of(link))}", text_of(above)))
