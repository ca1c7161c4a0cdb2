"""The languages that have models. All that differs between them is in their profiles."""

from analysis.document.language import Language
from analysis.errors import UserError
from analysis.languages import english, french

PROFILES = {language.code: language for language in (english.PROFILE, french.PROFILE)}
LANGUAGES = tuple(PROFILES)
DEFAULT = english.PROFILE


def profile(code: str) -> Language:
    """The profile of the language with this ISO 639-1 code, or an error if there is none."""
    if code not in PROFILES:
        raise UserError(
            f"There are no models for the language {code[:20]!r}; "
            f"choose from {', '.join(LANGUAGES)}."
        )
    return PROFILES[code]


def profile_or_default(code: str) -> Language:
    """The language's profile or else English, for what any book allows, such as labelling."""
    return PROFILES.get(code, DEFAULT)
