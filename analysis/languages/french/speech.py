"""How French prints and attributes speech."""

from analysis.languages.speech import Speech

_VERBS = """
    dit dis disait dirent ajouta ajoutai ajoute cria demanda demandai demande écria écriai écrie fit
    interrompit murmura répéta répliqua répond répondis répondit reprend repris reprit
    ajoutait continua criait demandait écriait murmurait répétait répondait reprenait
"""

SPEECH = Speech(verbs=frozenset(_VERBS.split()), tag_verbs=frozenset(_VERBS.split()))
