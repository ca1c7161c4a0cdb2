"""The verbs with which a narrator attributes speech."""

from analysis.languages.speech import Speech

_REGULAR = """
    acknowledge acquiesce add admonish advise affirm agree allow announce answer apologise apologize
    argue ask assent assert assure bawl bellow blurt boast breathe call caution chime chuckle coax
    command comment complain concede conclude confess confide continue correct counter croak cry
    declare demand drawl echo ejaculate enquire entreat exclaim explain expostulate falter gasp
    giggle groan growl grumble grunt hazard hiss howl implore inquire insist interject interpose
    interrogate interrupt jeer lament laugh moan mumble murmur muse mutter object observe order pant
    persist plead pray proceed proclaim promise pronounce propose protest pursue query question
    recommence reiterate rejoin remark remind remonstrate repeat reply respond resume retort return
    roar scoff scold scream screech shout shriek sigh snarl sneer snort soliloquise soliloquize
    splutter squeak stammer stutter suggest thunder urge utter venture vociferate volunteer wail
    warn whimper whine whisper yell
"""
_IRREGULAR = """
    say says said saying saith quoth sez tell tells told telling speak speaks spoke speaking
    begin begins began beginning sing sings sang singing admit admits admitted admitting
    beg begs begged begging snap snaps snapped snapping sob sobs sobbed sobbing
"""
_FRENCH = """
    dit dis disait dirent ajouta ajoutai ajoute cria demanda demandai demande écria écriai écrie fit
    interrompit murmura répéta répliqua répond répondis répondit reprend repris reprit
    ajoutait continua criait demandait écriait murmurait répétait répondait reprenait
"""


def _inflections(verb: str) -> tuple[str, ...]:
    if verb.endswith("y") and verb[-2] not in "aeiou":
        return verb, f"{verb[:-1]}ies", f"{verb[:-1]}ied", f"{verb}ing"
    third_person = f"{verb}es" if verb.endswith(("s", "sh", "ch", "o")) else f"{verb}s"
    stem = verb if verb.endswith("ee") else verb.removesuffix("e")
    return verb, third_person, f"{verb.removesuffix('e')}ed", f"{stem}ing"


SPEECH_VERBS: frozenset[str] = frozenset(
    [form for verb in _REGULAR.split() for form in _inflections(verb)]
    + _IRREGULAR.split()
    + _FRENCH.split()
)

# The forms that mark a tag even with no quotation mark before it: "Yes, said Ada", but not
# "Yes, tell Ada".
TAG_VERBS: frozenset[str] = frozenset(
    [verb for verb in SPEECH_VERBS if verb.endswith("ed")]
    + ["said", "says", "quoth", "began"]
    + _FRENCH.split()
)

SPEECH = Speech(verbs=SPEECH_VERBS, tag_verbs=TAG_VERBS)
