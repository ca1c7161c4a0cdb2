"""A short story with two narrators, of whom only the first is announced."""

from analysis.readers.files import read_book
from annotations.actions.books import add_book

STORY = """CHAPTER I. NORA PELL'S DIARY

I walked down to the mill at dusk, and my father came with me. I had not slept. I found Hugh Brand
waiting by the weir, and I gave him the key.

"You are late, Nora," said Hugh Brand.

"The road was flooded," I said.

"Then we must hurry, Nora," said Hugh.

"I will fetch the lantern," I answered.

I went home alone, and I told nobody what I had done.

CHAPTER II. THE LOFT

I climbed to the loft when the house was quiet. I had the key in my pocket, and I was afraid of it.
I heard Mrs. Orrin on the stairs, and I hid the box under the straw.

"Who is up there?" cried Mrs. Orrin.

"Only the cat and myself," I said.

"Come down at once," said Mrs. Orrin.

"In a moment," I replied.

I waited until she had gone, and then I opened the box.
"""


def add_story():
    return add_book(read_book("The Mill.txt", STORY.encode())).book
