"""Tell a story from the site round it, in a page that was saved or downloaded from the web."""

import re
from itertools import chain, islice

from lxml.etree import Element

from analysis.document.spans import Span
from analysis.readers.decoding import find, tag_of, text_of
from analysis.readers.front_matter import bare_words
from analysis.readers.headings import find_headings

# What archives of fan fiction, sites of serials and blogs call the element that holds the story.
_STORY = re.compile(
    r"userstuff\d*|articlebody|(?:story|chapter|entry|post)[-_]?(?:text|content|inner|body)"
    r"|panel-reading"
)
_SITE = re.compile(
    r"(?:(?:site|page)[-_]?)?(?:footer|sidebar)|site[-_]?header|contentinfo|navbar|breadcrumbs?"
    r"|(?:\w+[-_])?comment(?:aire)?s(?:[-_]\w+)?|comment[-_](?:area|list|section)|disqus\w*|kudos"
)
# A novel may print a menu, an advertisement or a comment of its own.
_ONLY_ON_A_SITE = re.compile(
    r"landmark|(?:site[-_]?)?masthead|menu|comment|feedback|reviews|share(?:daddy|[-_]\w+)?"
    r"|related[-_]\w+|cookies?(?:[-_]\w+)?|advert\w*|footer|aside|entete"
)
_AUTHORS_NOTE = re.compile(r"authors?[-_]notes?(?:[-_]\w+)?|fff_\w*(?:notes|summary)")
_TITLE_END = re.compile(r" [-–—|] | Chapter \d|, an? .* fanfic")
_HEADING = re.compile(r"h[1-6]")
_PROFILE = re.compile(r"/(?:u|users?|profile?|authors?|auteurs?)/[^/]")
# A page's main element is the story if it holds this share of the text.
_MAIN_SHARE = 0.5
_WRAPPER_SHARE = 0.9


def roles_of(element: Element) -> set[str]:
    """Return an element's classes, id, `epub:type`, ARIA role and `itemprop`, in small letters."""
    names = ("class", "id", "role", "itemprop", "epub:type", "{http://www.idpf.org/2007/ops}type")
    stated = (name for name in names if name != "id" or not _is_among_named_sections(element))
    words = " ".join(element.get(name, "") for name in stated).lower().split()
    return {word.removeprefix("doc-") for word in words}


def story_elements(root: Element) -> list[Element]:
    """Return the elements that hold the story, or none if the page is not a site's."""
    named = [
        element
        for element in root.iter("{*}div", "{*}section", "{*}article")
        if any(map(_STORY.fullmatch, roles_of(element))) and text_of(element)
    ]
    outer = {above for element in named for above in element.iterancestors()}
    innermost = [element for element in named if element not in outer]
    # A diary's entry or a post that a novel quotes stands among the novel's own paragraphs.
    parents = {above for element in innermost if (above := element.getparent()) is not None}
    beside = sum(len(text_of(one)) for above in parents for one in above.iterchildren("{*}p"))
    if sum(len(text_of(element)) for element in innermost) > beside:
        return innermost
    size = len(text_of(find(root, "body")))
    for tag in ("{*}article", "{*}main"):
        found = list(root.iter(tag))
        if len(found) == 1 and len(text_of(found[0])) > size * _MAIN_SHARE:
            return found
    return []


def is_site(root: Element) -> bool:
    """Return whether the page has controls or links that only work on a site."""
    has_controls = next(root.iter("{*}form", "{*}button", "{*}script"), None) is not None
    return has_controls or any(one.get("href", "").startswith("/") for one in root.iter("{*}a"))


def wrappers(root: Element) -> set[Element]:
    """Return the elements that hold nearly all of a page's text, unless they are comments."""
    sizes = dict.fromkeys(root.iter(), 0)
    for element in reversed(sizes):
        if tag_of(element) not in ("head", "script", "style", "a"):
            inside = sum(sizes[child] + len((child.tail or "").strip()) for child in element)
            sizes[element] = len((element.text or "").strip()) + inside
    large = (element for element, size in sizes.items() if size > sizes[root] * _WRAPPER_SHARE)
    # Readers may write far more than the author did.
    return {one for one in large if not any("comment" in role for role in roles_of(one))}


def skip_reason(tag: str, roles: set[str], *, on_site: bool) -> str:
    """Return why an element is not the story wherever it stands, or else ""."""
    if tag in ("html", "body"):
        return ""
    # The Archive of Our Own sets summaries, notes and comments so.
    is_aside = tag == "blockquote" and any(role.startswith("userstuff") for role in roles)
    if is_aside or any(map(_AUTHORS_NOTE.fullmatch, roles)):
        return "note"
    if tag == "figcaption" or "caption" in roles:
        return "caption"
    is_furniture = on_site and any(map(_ONLY_ON_A_SITE.fullmatch, {tag, *roles}))
    return "other" if is_furniture or any(map(_SITE.fullmatch, roles)) else ""


def title_and_author(root: Element) -> tuple[str, str]:
    """Return the story's own title and author, which the site's stand beside."""
    in_head = text_of(find(root, "title"))
    shown = [text_of(one) for one in root.iter("{*}h1", "{*}h2", "{*}h3", "{*}b")]
    begun = [one for one in shown if one and _TITLE_END.match(f"{in_head} | ".removeprefix(one))]
    pieces = _TITLE_END.split(in_head)
    # A serial's page may name its chapter first. The site's name comes last.
    titles = [*begun, *(piece for piece in pieces[1:-1] if piece in shown and begun)]
    unnumbered = [one for one in titles if not find_headings(one, Span(0, len(one)))]
    links = [link for link in root.iter("{*}a") if text_of(link)]
    authors = [link for link in links if "author" in link.get("rel", "").split()]
    authors = [link for link in authors if link.getparent() is authors[0].getparent()]
    credited = filter(_is_credited, links)
    named = (one for one in root.iter("{*}*") if roles_of(one) & {"byline", "author"})
    author = " and ".join(map(text_of, authors)) or text_of(next(chain(credited, named), None))
    return [*unnumbered, *begun, pieces[0]][0], re.sub(r"(?i)^(?:by|author|par):? ", "", author)


def _is_credited(link: Element) -> bool:
    """Whether it leads to a member's page, after the word "by"."""
    if not _PROFILE.search(link.get("href", "")):
        return False
    before = ""
    for element in (link, *islice(link.iterancestors(), 1)):
        earlier, above = element.getprevious(), element.getparent()
        if earlier is not None:
            before = before or f"{text_of(earlier)} {earlier.tail or ''}".strip()
        elif above is not None:
            before = before or (above.text or "").strip()
    return bool(re.search(r"(?i)\b(?:by|par|author|auteur) ?:?\Z", before[-20:]))


def _is_among_named_sections(element: Element) -> bool:
    """Converters make each section's id of its heading, so that it says nothing of a role."""

    def is_named(one: Element) -> bool:
        heading = one[0] if len(one) and _HEADING.fullmatch(tag_of(one[0])) else one
        is_headed = "id" in one.attrib and _HEADING.fullmatch(tag_of(heading))
        return bool(is_headed) and bare_words(text_of(heading)) == bare_words(one.get("id", ""))

    beside = (
        next(element.itersiblings(str(element.tag), preceding=up), None) for up in (True, False)
    )
    return is_named(element) and any(one is not None and is_named(one) for one in beside)
