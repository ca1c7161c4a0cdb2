"""French names, pronouns and agreement."""

import re

from analysis.document.names import unaccented
from analysis.languages.french import glosses
from analysis.languages.grammar import Grammar, word_set

_WOMENS = """
    adèle adélaïde adrienne agathe agnès aimée albertine alice aline amélie anaïs andrée angèle
    angélique anna anne annette antoinette augustine aurélie aurore béatrix berthe blanche caroline
    catherine cécile céleste célestine céline charlotte christine claire clara clarisse claudine
    clémence clémentine clotilde colette constance delphine denise diane élisa élisabeth élise
    émilie emma ernestine estelle esther eugénie eulalie ève fanny félicie félicité fernande flore
    françoise gabrielle geneviève georgette germaine gertrude gilberte hélène héloïse henriette
    hermine honorine hortense irène irma isabelle jacqueline jeanne jeannette joséphine julie
    juliette justine laure laurence léonie léontine lise lisette louise lucie lucienne lucile
    madeleine manon marcelle marguerite maria marianne marie mariette marthe mathilde mélanie
    nanette nathalie noémie octavie odette olympe pauline rachel renée rosalie rose rosine sabine
    sidonie simone sophie suzanne sylvie thérèse ursule valentine valérie véronique victoire
    victorine virginie yvonne zoé
"""
_MENS = """
    achille adolphe adrien albert alexandre alexis alfred alphonse amédée anatole andré antoine
    aristide armand arsène arthur auguste augustin baptiste benoît bernard bertrand blaise charles
    christophe claude clément daniel david denis edmond édouard émile ernest étienne eugène fabrice
    félix ferdinand fernand firmin françois frédéric gabriel gaspard gaston georges gérard germain
    gilbert guillaume gustave guy hector henri hippolyte honoré horace hubert isidore jacques jean
    jérôme joseph jules julien justin laurent léon léopold louis luc lucien marc marcel marius
    martin mathieu maurice maxime michel nicolas noël octave olivier pascal paul philippe pierre
    prosper raoul raphaël raymond rémy rené richard robert rodolphe roger roland sébastien simon
    théodore théophile thomas valentin victor vincent xavier yves
"""
_PLACES = """
    abbaye allée auberge avenue baie barrière bois boulevard café cap carrefour chapelle château
    chaussée côte couvent église faubourg ferme fontaine forêt fort golfe hôpital hôtel île impasse
    jardin lac mer mont océan palais parc passage place plaine pont port porte quai quartier route
    rue théâtre tour vallée villa
"""

GRAMMAR = Grammar(
    articles={
        **dict.fromkeys(("le", "du", "au", "ce"), "le "),
        **dict.fromkeys(("les", "aux"), "les "),
        **dict.fromkeys(("l'", "cet"), "l'"),
        "la": "la ",
        "cette": "cette ",
    },
    women=word_set(unaccented(_WOMENS)),
    men=word_set(unaccented(_MENS)),
    pronouns={
        "elle": word_set("elle elle-même la"),
        "il": word_set("il lui-même le"),
        "ils, elles": word_set("ils elles eux eux-mêmes elles-mêmes"),
    },
    is_universal=True,
    glosses={
        **glosses.FALSE_FRIENDS,
        **glosses.SMALL_WORDS,
        **glosses.PRONOUNS,
        **glosses.TITLES,
        **glosses.PEOPLE,
    },
    object_glosses=glosses.OBJECTS,
    lemma_glosses=glosses.LEMMAS,
    silent=re.compile(r"-t(?=-(?:il|elle|on)\b)", re.IGNORECASE),
    has_small_titles=True,
    varies_names=True,
    particles=word_set("de d' du des"),
    place_nouns=word_set(_PLACES),
    epicenes=word_set(
        """altesse amour ange bête brute canaille connaissance créature démon dupe éminence enfant
        être excellence figure idole majesté monstre ombre ordonnance personnage personne recrue
        sentinelle tête témoin trésor victime voix"""
    ),
    feminine_ending=("e", "es"),
)
