"""A collection of three short stories. Each has its own Mary, and one doctor visits two."""

STORIES = {
    "The Ferry": """Mary came down to the ferry at Dover with her basket, and Captain Holt
lifted it aboard for her. The wind was rising, and Holt did not like the look of it.

“Shall we cross tonight?” asked Mary.

“We shall cross if the tide serves,” said Holt.

“Then I will wait in the cabin,” said Mary, and she went below.

The only other passenger was Edwin Lacey, who was a doctor, and he nodded to Holt.

“It will be a rough night,” said Edwin Lacey.

“I have known worse,” said Holt. He cast off, and by morning Holt had brought them over.""",
    "The Orchard": """All that autumn old Pryor sat in his orchard near Hereford and counted the
apples, while his niece Agnes picked them. Nobody but Agnes could bear him for long.

“You have missed one,” said Pryor.

“I have left it for the birds,” said Agnes.

“The birds pay no rent,” said Pryor, and he called for Mary, who did the cooking.

“Dinner is at one, and not before,” said Mary.

So Pryor went back to his counting, and Agnes to her ladder, and the sun went down on Pryor.""",
    "The Bell": """When the bell at Ely cracked, it was Simeon who climbed the tower, and little
Rhoda who held the lamp. The stairs were steep, and Simeon was not young.

“Can it be mended?” asked Rhoda.

“Anything can be mended,” said Simeon, and then he slipped and broke his arm.

They sent for Edwin Lacey, who came at once, and Rhoda showed him the way.

“This too can be mended,” said Edwin Lacey.

“I told you so,” said Simeon. He smiled at Rhoda, and by the spring Simeon could ring it.""",
}


# Told by Nora. A man with no name tells her a tale with speech in it, and she reads a letter.
FRAMED = """I had put down my sewing, and my father was asleep, when I heard Hugh Brand at the door.

“You are up late, Nora,” said Hugh Brand.

“I could not sleep,” I said. “Who is that with you?”

“Listen to him, Nora, and you will know,” said Hugh.

“I will listen,” I answered, and I trimmed the lamp.

“It was in the autumn, and I was mate of a collier. We lay three days off the bar in a fog, and on
the fourth I went ashore to look for a pilot.

“‘Will you take us in?’ I asked.

“‘Not for any money,’ said Jonas Pike. ‘The buoys are gone.’

“We struck at noon, and by nightfall I was sitting on the beach among the coal. A woman came down
from the dunes with a lantern. She was old, and she looked at me for a long time.

“‘Are you the master?’ she asked.

“‘I am the fool who steered,’ I said.

“‘Then come and be dried,’ she said, and I followed her up the hill.”

I said nothing, and Hugh took a letter from his coat. It ran as follows:

“Dear Hugh,

“I have sold my boat, and I shall not go to sea again.

“Yours faithfully,

“JONAS PIKE.”

“So he has given up, and left word to tell nobody at all,” said Hugh.

I put out the lamp, and I went up to my bed."""


def collection(heading="\n\n{upper}\n\n", stories=STORIES):
    """The stories as one text. `heading` may use each one's title, upper, number and roman."""
    return "".join(
        heading.format(title=title, upper=title.upper(), number=number, roman="I" * number)
        + f"{text}\n\n"
        for number, (title, text) in enumerate(stories.items(), start=1)
    )
