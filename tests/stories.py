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


def collection(heading="\n\n{upper}\n\n", stories=STORIES):
    """The stories as one text. `heading` may use each one's title, upper, number and roman."""
    return "".join(
        heading.format(title=title, upper=title.upper(), number=number, roman="I" * number)
        + f"{text}\n\n"
        for number, (title, text) in enumerate(stories.items(), start=1)
    )
