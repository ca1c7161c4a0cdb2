"""What is known of given names before a book is read: their short forms and usual genders."""

from functools import cache, lru_cache

from nicknames import NickNamer

_WOMENS = """
    abigail ada adela adelaide adele agatha agnes alice amelia amy angela ann anna anne annie
    arabella augusta barbara beatrice becky bella bertha bess bessie beth betsy betty blanche
    bridget caroline carrie catherine cathy cecilia celia charlotte clara clarissa constance cora
    cynthia daisy deborah diana dolly dora dorothea dorothy edith edna eleanor elinor eliza
    elizabeth ella ellen elsie emily emma esther ethel eva eve fanny flora florence frances
    georgiana gertrude grace gwendolen hannah harriet helen helena henrietta hester hetty ida irene
    isabel isabella jane janet jemima jennie jenny jessie joan josephine judith julia juliet kate
    katharine katherine kitty laura lily lizzie lizzy louisa louise lucy lydia mabel madeline maggie
    margaret maria marian marianne marie marion martha mary matilda maud meg mildred millie minnie
    miriam molly nancy nell nellie nelly nora olive olivia patty peggy phoebe polly priscilla rachel
    rebecca rosa rosamond rose ruth sally sara sarah sophia sophie sophy stella susan susanna sybil
    sylvia theresa ursula victoria violet virginia winifred
"""
_MENS = """
    abel abraham adam albert alexander alfred andrew anthony archibald arthur augustus basil ben
    benjamin bernard bill billy bob cecil charles charley charlie christopher cyril dan daniel david
    dick donald edgar edmund edward edwin ernest eugene felix francis frank fred frederick gabriel
    geoffrey george gerald gilbert giles godfrey gregory guy harold harry henry herbert horace
    howard hugh humphrey isaac ivan jack jacob jake james jasper jeremy jim jimmy joe john johnny
    jonathan joseph joshua laurence lawrence leonard lewis louis luke mark martin matthew maurice
    michael mike nathan nathaniel ned nicholas nick noah oliver oscar owen patrick paul percy peter
    philip pierre ralph raymond reginald richard robert roger rupert samuel sebastian silas simon
    stephen ted theodore thomas timothy toby tom tommy tony victor vincent walter wilfred will
    william willie
"""
_FEMALENESS = dict.fromkeys(_WOMENS.split(), 1.0) | dict.fromkeys(_MENS.split(), 0.0)
_SHORTEST_STEM = 3  # letters that a pet name keeps of the name, as "Gil" does of "Gilbert"


def usual_femaleness(word: str) -> float | None:
    """1 for a patronymic or common given name of women, 0 for one of men, and otherwise None."""
    if word.endswith(("ovna", "evna")):
        return 1.0
    return 0.0 if word.endswith(("ovitch", "evitch", "ovich", "evich")) else _FEMALENESS.get(word)


def is_given_name(word: str) -> bool:
    return word in _FEMALENESS or bool(_nicknamer().canonicals_of(word))


def is_pet_name(short: str, full: str) -> bool:
    """Whether `short` can stand for `full`: "lizzy" for "elizabeth", "tommy" for "tom"."""
    return full in _full_names(short) or (
        short != full and " " not in full and full.startswith(_stems(short))
    )


@cache
def _nicknamer() -> NickNamer:
    return NickNamer()


@lru_cache(maxsize=4096)
def _full_names(short: str) -> set[str]:
    return _nicknamer().canonicals_of(short)


@lru_cache(maxsize=4096)
def _stems(short: str) -> tuple[str, ...]:
    """The ways in which the full name may begin. "Mary" is no pet name, though it ends as one."""
    stem = short if short in _FEMALENESS else short.removesuffix("ie").removesuffix("y")
    stems = {short, stem, stem[:-1] if stem != short and stem[-2:] == stem[-1:] * 2 else stem}
    return tuple(each for each in stems if len(each) >= _SHORTEST_STEM)
