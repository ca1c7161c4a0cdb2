"""django-unfold's settings: the sidebar and colours. The settings import this, so no models."""

from typing import Any

from django.http import HttpRequest
from django.templatetags.static import static
from django.urls import reverse_lazy


def _item(title: str, icon: str, route: str, permission: str = "") -> dict[str, Any]:
    item: dict[str, Any] = {"title": title, "icon": icon, "link": reverse_lazy(route)}
    if permission:
        item["permission"] = lambda request: request.user.has_perm(permission)
    return item


def _table(title: str, icon: str, model: str, permission: str = "") -> dict[str, Any]:
    return _item(title, icon, f"admin:{model}_changelist", permission)


def _under(title: str, icon: str, route: str, path: str) -> dict[str, Any]:
    return _item(title, icon, route) | {"active": lambda request: request.path.startswith(path)}


def _in_library(request: HttpRequest) -> bool:
    return request.path == "/" or request.path.startswith("/books/")


def _password_title(request: Any) -> str:
    has_none = request.user.is_authenticated and not request.user.has_usable_password()
    return "Choose a password" if has_none else "Change password"


_NAVIGATION = [
    {
        "items": [
            {**_item("Library", "shelves", "pages:library"), "active": _in_library},
            _under("Search", "search", "pages:search", "/search/"),
            _under("Concordance", "format_align_center", "words:concordance", "/concordance/"),
            _under("Tags", "sell", "tags:list", "/tags/"),
            _under("SQL", "database", "sql:console", "/sql/"),
            {
                **_item("My work", "assignment", "team:work"),
                "active": lambda request: request.path == "/team/",
            },
            {
                **_item("Add books", "upload", "pages:upload", "annotations.add_book"),
                "active": lambda request: request.path in {"/upload/", "/metadata/"},
            },
        ]
    },
    {
        "title": "Analysis",
        "separator": True,
        "items": [
            _under("Studies", "monitoring", "studies:list", "/studies/"),
            _under("Map", "map", "maps:library", "/map/"),
            _under("Axes", "swap_vert", "axes:list", "/axes/"),
            _under("Lexicons", "mood", "emotion:lexicons", "/lexicons/"),
            _table("Stage runs", "manufacturing", "annotations_stagerun"),
            _under("REST API", "api", "pages:token", "/token/"),
        ],
    },
    {
        "title": "Corpus",
        "separator": True,
        "items": [
            _table("Books", "book_2", "annotations_book"),
            _table("Collections", "folder", "annotations_collection"),
            _table("Characters", "groups", "annotations_character"),
            _table("Quotations", "format_quote", "annotations_quotation"),
            _table("Mentions", "alternate_email", "annotations_mention"),
            _table("Sections", "toc", "annotations_section"),
            _table("Skipped spans", "strikethrough_s", "annotations_skip"),
            _table("Narrations", "record_voice_over", "annotations_narration"),
            _table("Tagged spans", "ink_highlighter", "annotations_tagspan"),
            _table("Tag definitions", "style", "annotations_tag"),
            _table("Labels", "history_edu", "annotations_label"),
        ],
    },
    {
        "title": "Team",
        "separator": True,
        "items": [
            _under("Members", "diversity_3", "team:members", "/team/members/"),
            _table("Users", "person", "auth_user", "auth.view_user"),
            _table("Groups", "badge", "auth_group", "auth.view_group"),
            _table("API tokens", "key", "authtoken_tokenproxy", "authtoken.view_tokenproxy"),
        ],
    },
]

# Ink blue. Weight 600 carries white text, and 500 is read on the dark background.
_PRIMARY = {
    "50": "#f0f6fb",
    "100": "#dfecf6",
    "200": "#c2dbee",
    "300": "#9cc4e4",
    "400": "#79b0dc",
    "500": "#5598ce",
    "600": "#25639a",
    "700": "#1f5280",
    "800": "#1c4468",
    "900": "#1a3955",
    "950": "#112438",
}

UNFOLD = {
    "SITE_TITLE": "narrdb",
    "SITE_HEADER": "narrdb",
    "SITE_SUBHEADER": "Fiction, annotated",
    "SITE_SYMBOL": "auto_stories",
    "SITE_URL": None,
    "SITE_FAVICONS": [
        {"rel": "icon", "type": "image/svg+xml", "href": lambda request: static("narrdb/icon.svg")}
    ],
    # The labels are the history that matters; Django's log sees only the admin's own forms.
    "SHOW_HISTORY": False,
    "COLORS": {"primary": _PRIMARY},
    "STYLES": [lambda request: static("narrdb/pages.css")],
    "SCRIPTS": [
        lambda request: static("narrdb/passwords.js"),
        lambda request: static("narrdb/keyboard.js"),
    ],
    "ACCOUNT": {
        "navigation": [{"title": _password_title, "link": reverse_lazy("admin:password_change")}]
    },
    "SIDEBAR": {"navigation": _NAVIGATION},
}
