"""The default axes, example sentences, lexicons and search settings of English."""

from pathlib import Path

from analysis.document.language import NO_CATEGORY, Meaning, Seeds, by_line, pole

# The seven axes of the article on narrative trajectories (Computational Humanities Research, 2026),
# with the seed words of its Table 1.
_AXES = (
    Seeds(
        "gender",
        pole("masculine", "man male he him his guy"),
        pole("feminine", "woman female she her hers gal"),
    ),
    Seeds(
        "morality",
        pole("good", "good virtue noble right moral"),
        pole("evil", "evil bad wicked wrong immoral"),
    ),
    Seeds(
        "class",
        pole("rich", "rich wealthy noble manager superior"),
        pole("poor", "servant worker peasant subordinate poor impoverished"),
    ),
    Seeds(
        "collectivity",
        pole("together", "us we together community social"),
        pole("alone", "separate alone apart I me independent"),
    ),
    Seeds(
        "nature",
        pole("nature", "forest beach river stream mountain sky sun earth nature"),
        pole(
            "artifice",
            "artificial machine technology make manufacture art writing city building street",
        ),
    ),
    Seeds(
        "emotional",
        # The table lists "love" twice; it counts once here.
        pole(
            "feeling", "feel feeling sense heart passion love hate desire joy pain happy sad anger"
        ),
        pole("reason", "calculate reason rational judge measure argue plan use think organize"),
    ),
    Seeds(
        "order",
        pole("order", "organize order rules laws predict stable control plan hierarchy"),
        pole("disorder", "chaos disorder change anarchy crazy disrupt"),
    ),
)


# A model wrote these, for the categories that every installation starts with.
_SENTENCES = {
    "tension": """
        She held her breath and listened, her heart beating with fear.
        The footsteps came nearer in the dark, and there was no way out.
        He drew his pistol, and the two men faced each other without a word.
        "Run!" he cried. "They are after us, and they will kill us all!"
        They quarrelled bitterly, and each accused the other of lying.
        "How dare you!" she cried, white with anger. "I will never consent."
        All night they waited in dreadful suspense, and no news came.
        Something was terribly wrong, and he dared not open the door.
        The ship was driving on the rocks, and the storm grew worse.
        If the secret were discovered, she would be ruined.
        The enemy attacked, and shots rang out on every side.
        He threatened her, and she trembled with terror and alarm.""",
    "punishment": """
        The judge sentenced him to be hanged for his crime.
        He was flogged before them all, and locked in the cellar.
        She was dismissed in disgrace and turned out of the house.
        They seized the prisoner, bound him, and dragged him off to gaol.
        His father cut him off without a penny, and never forgave him.
        She had brought it on herself, and wept with shame and remorse.
        The villain lay dead at last, paying for all his wickedness.
        He was scolded, beaten, and sent to bed without supper.
        Ruined and friendless, he suffered for what he had done.
        The whole town shunned her, and she was banished for her sin.
        He had lost everything, and lay in misery and despair.
        They took a cruel revenge on the man who had betrayed them.""",
    "reward": """
        He gave her a purse of gold for her faithful service.
        The will was read, and the whole fortune was left to him.
        "I love you," he said, and she consented to be his wife.
        They were married in the spring, and were perfectly happy.
        She was praised and thanked by everyone for her kindness.
        He was promoted, with a handsome salary and a house of his own.
        She opened the present and cried out with delight and gratitude.
        After so many years they embraced again, with tears of joy.
        All was forgiven, and they welcomed him home with a feast.
        Her patience was repaid, and she had all that she had wished for.
        They shared out the treasure, and each man became rich.
        She was well again, and her heart was full of thankfulness.""",
    "victory": """
        The enemy broke and fled, and a great cheer went up.
        With one last blow he struck his opponent to the ground.
        "We have won!" they shouted in triumph.
        The jury found him not guilty, and he walked out a free man.
        At last the mystery was solved and the murderer was caught.
        They had escaped, and were safe at last from their pursuers.
        She had her way, and her rival was utterly defeated.
        He crossed the line first, and the crowd carried him on their shoulders.
        The plan had succeeded beyond all their hopes.
        After the long struggle they reached the summit, exultant.
        The garrison surrendered, and the town was ours.
        He had conquered, and nobody would dare to oppose him again.""",
    NO_CATEGORY: """
        The house stood at the end of a lane, with a small garden before it.
        They talked of the weather and the neighbours over their tea.
        He was a tall man of about fifty, who had lived there all his life.
        "Will you come on Tuesday?" she asked. "I think so," said he.
        Next morning they took the train, and arrived in time for lunch.
        She sat by the window with her sewing, and thought about many things.
        It is the custom in that country to rise early and to dine at noon.
        The fields and the hills lay quiet under the afternoon sun.
        He explained the business at length, and gave his opinion of it.
        Her family had been settled in the county for three generations.
        They walked along the street, looking at the shops and the people.
        "What do you think of the book?" "I hardly know," he replied.""",
}


MEANING = Meaning(
    text_search="english",
    axes=_AXES,
    pairs=Path(__file__).with_name("pairs.tsv"),
    examples=by_line(_SENTENCES),
    lexicons={"labmt": "labMT2english.txt", "vader": "vader_lexicon.txt"},
    stop_words="spacy.lang.en.stop_words",
    subjects={"she": 1.0, "he": 0.0},
    negations=frozenset({"t"}),
)
