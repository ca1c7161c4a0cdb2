"""The languages that have models. All that differs between them is in their profiles."""

from analysis.errors import UserError
from analysis.languages import english, french
from analysis.languages.profile import Language

PROFILES = {language.code: language for language in (english.PROFILE, french.PROFILE)}
LANGUAGES = tuple(PROFILES)
DEFAULT = english.PROFILE


def profile(code: str) -> Language:
    if code not in PROFILES:
        raise UserError(
            f"There are no models for the language {code[:20]!r}; "
            f"choose from {', '.join(LANGUAGES)}."
        )
    return PROFILES[code]


def profile_or_default(code: str) -> Language:
    """For what can be done to a book in any language, such as labelling it."""
    return PROFILES.get(code, DEFAULT)
