"""The default axes, example sentences, lexicons and search settings of French."""

from pathlib import Path

from analysis.document.language import NO_CATEGORY, Meaning, Seeds, by_line, pole

# The English seed words, put into French by a model. A word is replaced where its translation is
# ambiguous: "lui" and "son" are of either gender, "bien" is mostly an adverb, and "droit" is also
# the law.
_AXES = (
    Seeds(
        "gender",
        pole("masculine", "homme masculin il ils garçon monsieur"),
        pole("feminine", "femme féminin elle elles fille madame"),
    ),
    Seeds(
        "morality",
        pole("good", "bon vertu noble juste moral"),
        pole("evil", "mal mauvais méchant injuste immoral"),
    ),
    Seeds(
        "class",
        pole("rich", "riche fortuné noble patron supérieur"),
        pole("poor", "domestique ouvrier paysan subalterne pauvre indigent"),
    ),
    Seeds(
        "collectivity",
        pole("together", "nous notre ensemble communauté social"),
        pole("alone", "séparé seul isolé je moi indépendant"),
    ),
    Seeds(
        "nature",
        pole("nature", "forêt plage rivière ruisseau montagne ciel soleil terre nature"),
        pole(
            "artifice",
            "artificiel machine technique fabriquer manufacture art écriture ville bâtiment rue",
        ),
    ),
    Seeds(
        "emotional",
        pole(
            "feeling",
            "ressentir sentiment sensation cœur passion amour haine désir joie douleur heureux "
            "triste colère",
        ),
        pole(
            "reason",
            "calculer raison rationnel juger mesurer argumenter plan utiliser penser organiser",
        ),
    ),
    Seeds(
        "order",
        pole("order", "organiser ordre règles lois prévoir stable contrôle plan hiérarchie"),
        pole("disorder", "chaos désordre changement anarchie fou perturber"),
    ),
)


# A model wrote these, for the categories that every installation starts with.
_SENTENCES = {
    "tension": """
        Elle retint son souffle et écouta, le cœur battant de peur.
        Les pas se rapprochaient dans l'ombre, et il n'y avait pas d'issue.
        Il tira son pistolet, et les deux hommes se firent face sans un mot.
        — Fuyez ! cria-t-il. Ils nous poursuivent, ils vont tous nous tuer !
        Ils se querellèrent âprement, et chacun accusa l'autre de mentir.
        — Comment osez-vous ! s'écria-t-elle, pâle de colère. Jamais je n'y consentirai.
        Toute la nuit ils attendirent dans l'angoisse, et aucune nouvelle ne vint.
        Il se passait quelque chose de terrible, et il n'osait ouvrir la porte.
        Le navire courait sur les récifs, et la tempête redoublait.
        Si l'on découvrait le secret, elle était perdue.
        L'ennemi attaqua, et des coups de feu éclatèrent de toutes parts.
        Il la menaça, et elle trembla de terreur et d'épouvante.""",
    "punishment": """
        Le juge le condamna à l'échafaud pour son crime.
        Il fut fouetté devant tous, puis enfermé dans la cave.
        On la renvoya honteusement et on la chassa de la maison.
        Ils saisirent le prisonnier, le garrottèrent et le traînèrent au cachot.
        Son père le déshérita et ne lui pardonna jamais.
        Elle l'avait bien cherché, et pleurait de honte et de remords.
        Le scélérat gisait mort enfin, expiant tous ses forfaits.
        Il fut grondé, battu et envoyé au lit sans souper.
        Ruiné, sans amis, il souffrait pour ce qu'il avait fait.
        Toute la ville la fuyait, et elle fut bannie pour sa faute.
        Il avait tout perdu, et restait plongé dans la misère et le désespoir.
        Ils tirèrent une cruelle vengeance de l'homme qui les avait trahis.""",
    "reward": """
        Il lui donna une bourse d'or pour ses loyaux services.
        On lut le testament : toute la fortune lui revenait.
        — Je vous aime, dit-il, et elle consentit à devenir sa femme.
        Ils se marièrent au printemps et furent parfaitement heureux.
        Tout le monde la loua et la remercia de sa bonté.
        Il eut de l'avancement, de beaux appointements et une maison à lui.
        Elle ouvrit le cadeau et poussa un cri de joie et de reconnaissance.
        Après tant d'années, ils s'embrassèrent en pleurant de joie.
        Tout fut pardonné, et l'on fêta son retour par un festin.
        Sa patience était récompensée : elle avait tout ce qu'elle avait souhaité.
        Ils partagèrent le trésor, et chacun devint riche.
        Elle était guérie, et son cœur débordait de gratitude.""",
    "victory": """
        L'ennemi plia et prit la fuite, et une immense acclamation s'éleva.
        D'un dernier coup, il étendit son adversaire à terre.
        — Nous avons gagné ! crièrent-ils, triomphants.
        Le jury l'acquitta, et il sortit libre.
        Enfin le mystère était éclairci et l'assassin arrêté.
        Ils s'étaient échappés, et se trouvaient enfin à l'abri de leurs poursuivants.
        Elle l'emportait, et sa rivale était entièrement vaincue.
        Il arriva le premier, et la foule le porta en triomphe.
        Le plan avait réussi au-delà de toutes leurs espérances.
        Après une longue lutte, ils atteignirent le sommet, ivres de joie.
        La garnison se rendit, et la ville fut à nous.
        Il avait vaincu, et personne n'oserait plus lui résister.""",
    NO_CATEGORY: """
        La maison se trouvait au bout d'un chemin, précédée d'un petit jardin.
        Ils causèrent du temps et des voisins en prenant le café.
        C'était un homme de haute taille, d'une cinquantaine d'années, né dans le pays.
        — Viendrez-vous mardi ? demanda-t-elle. — Je le pense, dit-il.
        Le lendemain matin, ils prirent le train et arrivèrent pour le déjeuner.
        Assise près de la fenêtre avec son ouvrage, elle songeait à mille choses.
        C'est l'usage, dans ce pays, de se lever tôt et de dîner à midi.
        Les champs et les collines reposaient sous le soleil de l'après-midi.
        Il expliqua longuement l'affaire et donna son avis.
        Sa famille était établie dans la province depuis trois générations.
        Ils suivirent la rue en regardant les boutiques et les passants.
        — Que pensez-vous de ce livre ? — Je ne sais trop, répondit-il.""",
}


MEANING = Meaning(
    text_search="french",
    axes=_AXES,
    pairs=Path(__file__).with_name("pairs.tsv"),
    examples=by_line(_SENTENCES),
    lexicons={"labmt": "labMT2french.txt"},
    stop_words="spacy.lang.fr.stop_words",
    subjects={"elle": 1.0, "il": 0.0},
    ignores_accents=True,
    # The stemmer knows these endings only by their accents, so others of the same verb stand in.
    # The three letters keep "fée" from becoming "fer".
    respellings=(
        (r"(\w{3})[ée]e\M", r"\1er"),
        (r"(\w{3})[ée]es\M", r"\1era"),
        (r"èrent\M", "erait"),
    ),
    elisions=frozenset("c ç d j l m n s t qu jusqu lorsqu puisqu quoiqu".split()),
)
