"""A small library with something of everything that people can store. Its labels are made up."""

from django.contrib.auth.models import User
from rest_framework.authtoken.models import Token

from analysis.document.spans import Span
from analysis.languages import profile
from analysis.learning.weights import shipped
from annotations import permissions
from annotations.actions import categories, team
from annotations.actions.accounts import hash_token
from annotations.actions.lexicons import add_lexicon
from annotations.actions.metadata import add_description, change_collection
from annotations.actions.queries import save_query
from annotations.actions.undo import undo
from annotations.exchange.cast import import_cast
from annotations.kinds import alias, quotation
from annotations.kinds.author_gender import label_author_gender
from annotations.kinds.concept import label_concept
from annotations.kinds.gender import label_gender
from annotations.kinds.mention import label_mention
from annotations.kinds.merge import merge
from annotations.kinds.name import rename
from annotations.kinds.narrator import set_narrator
from annotations.kinds.speaker import label_speaker
from annotations.kinds.structure import label_structure
from annotations.kinds.type import label_type
from annotations.models import Book, Description, TrainedModel
from narrdb.axes.forms import AxisForm, define_axis
from narrdb.pipeline.models import stored_name
from narrdb.sample import add_sample
from tests import studying
from tests.books import rerun, turn_saying, who
from tests.french import add_french
from tests.label_examples import add_missing_kinds

TOKEN = "0" * 40
LEXICON = b"word,valence\nwarm,0.9\ngolden,0.8\nlaughed,0.95\nstorm,0.1\ncold,0.2\ndark,0.15\n"


def fill():
    curator, first, second = (
        _member(name, role)
        for name, role in (
            ("curator", permissions.CURATOR),
            ("first", permissions.ANNOTATOR),
            ("second", permissions.ANNOTATOR),
        )
    )
    Token.objects.create(user=first, key=hash_token(TOKEN))
    _configure(curator)
    story, french = rerun(add_sample()), rerun(add_french())
    label_speaker(french, french.turns.first().span, "Le gardien", user=first)
    _label_the_cast(story, curator)
    _label_the_text(story, curator, first)
    team.assign(story, [second], user=curator, is_blind=True)
    blind = turn_saying(story, "crumbs in your beard").span
    label_speaker(story, blind, "Blind Guess", user=second)
    team.add_comment(story, blind, "A blind remark.", user=second)
    add_missing_kinds(story, curator)

    change_collection("Shelf", [story, french])
    add_description(story, Description.Origin.EDIT, {"year": 1901, "genre": "romance"})
    for book in Book.objects.all():
        rerun(book)
    save_query("Lengths", "SELECT slug, words FROM books", {}, description="", user=first)
    study = studying.run("places", curator, collections=["Shelf"])
    assert study.tables.exists(), study.error


def _member(name, role):
    user = User.objects.create_user(name, is_staff=True)
    permissions.give_role(user, role)
    return user


def _configure(curator):
    add_lexicon("mine", LEXICON, language="en")
    categories.define_category("feast", ["They ate pies and drank."], language="en")
    axis = {"name": "sea", "language": "en", "positive": "wave, tide", "negative": "hill, field"}
    define_axis(AxisForm.of(axis).checked(), user=curator)
    weights = shipped("emotion", profile("en"))
    TrainedModel.objects.create(
        name=stored_name("emotion", "en"), digest=weights.digest, data=weights.data, score=0, seed=0
    )


def _label_the_cast(book, user):
    import_cast(book, b"name,aliases,gender\nThe Mayor,,male\nThe Warden,,male\n", user=user)
    merge(who(book, "The Warden"), who(book, "The Mayor"), user=user)
    rename(who(book, "Dr. Voss"), "The Doctor", user=user)
    alias.give_alias(who(book, "The Doctor"), "the lodger", user=user)
    label_gender(who(book, "The Doctor"), "other", user=user)
    label_type(who(book, "Captain Rudge"), "FAC", user=user)
    set_narrator(book, None, user=user)
    label_author_gender(book, "female", user=user)


def _label_the_text(book, curator, annotator):
    def at(words):
        start = book.text.index(words)
        return Span(start, start + len(words))

    label_speaker(book, at("I have a generous nature."), "The Doctor", user=annotator)
    label_speaker(book, at("I have a generous nature."), "The Mayor", user=annotator)
    slip = label_speaker(book, at("I have a generous nature."), "_group", user=curator)
    undo(slip.edit, user=curator)
    team.add_comment(book, at("I have a generous nature."), "Or her husband?", user=annotator)
    quotation.add_quotation(book, at("Flags hung from every window"), user=curator)
    label_mention(book, at("the children"), user=annotator, entity="The Children")
    label_structure(book, at("new bread"), "feast", user=curator)
    label_concept(book, "low", user=curator)
