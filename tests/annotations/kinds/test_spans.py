import numpy as np
import pytest

from analysis.document.spans import Span
from analysis.errors import UserError
from annotations.actions.undo import undo
from annotations.in_force.mentions import labelled_evidence
from annotations.kinds import quotation
from annotations.kinds.mention import label_mention
from annotations.kinds.speaker import label_speaker
from tests.books import rerun, turn_saying


def at(book, words):
    return Span(start := book.text.index(words), start + len(words))


@pytest.mark.parametrize(
    ("selected", "kept"),
    [
        (" “Go.”\r\n", "Go."),
        ("‘Go,’", "Go,"),
        ("'Go'", "Go"),
        ("Go!’", "Go!"),
        ("« Va »", "Va"),
        ("„Geh“", "Geh"),
        ("'Tis so", "'Tis so"),  # apostrophes stay
        ("I am goin’", "I am goin’"),
        ('"', ""),
        ("'", ""),
        ("  ", ""),
    ],
)
def test_marks_are_left_out_of_a_selection(selected, kept):
    start, end = quotation.without_marks(f"ab{selected}cd", Span(2, 2 + len(selected)))
    assert (f"ab{selected}cd"[start:end], end - start) == (kept, len(kept))


def test_impossible_changes_are_refused_and_store_nothing(book, annotator, curator):
    crumbs, flags = at(book, "crumbs"), at(book, "Flags hung")
    refusals = [
        ("must start before", quotation.add_quotation, [Span(5, book.length + 1)]),
        ("holds no words", quotation.add_quotation, [at(book, "”\n\n“")]),
        ("outside the body", quotation.add_quotation, [at(book, "sample story")]),
        ("overlaps the quotation", quotation.add_quotation, [Span(flags.start, crumbs.end)]),
        ("must overlap the old", quotation.move_quotation, [crumbs, flags]),
        ("overlaps the", quotation.move_quotation, [crumbs, Span(flags.start, crumbs.end)]),
        ("no quotation", quotation.remove_quotation, [flags]),
        ("starts a turn already", quotation.split_turn, [crumbs]),
        ("no mention", label_mention, [at(book, "ondo")]),
        ("A type is one of", label_mention, [at(book, "London")]),
    ]
    for message, action, arguments in refusals:
        with pytest.raises(UserError, match=message):
            action(book, *arguments, user=annotator)
    assert not book.edits.exists()

    burnt, kindness = at(book, "little burnt"), at(book, "kindness to let")
    quotation.remove_quotation(book, crumbs, user=curator)
    quotation.move_quotation(book, burnt, at(book, "a little"), user=curator)
    for action, arguments in [
        (quotation.add_quotation, [crumbs]),
        (label_speaker, [crumbs, "Ann"]),
        (quotation.move_quotation, [burnt, burnt]),
        (quotation.remove_quotation, [kindness]),
        (quotation.split_turn, [kindness]),
    ]:
        with pytest.raises(UserError, match="curator has marked the speech"):
            action(book, *arguments, user=annotator)
    assert book.edits.count() == 2


def test_a_moved_stretch_stays_in_its_turn_and_a_new_place_is_no_person(book, annotator):
    quotation.move_quotation(book, at(book, "little burnt"), at(book, "a little"), user=annotator)
    london = at(book, "London")
    label_mention(book, london, kind="GPE", entity="The Smoke", user=annotator)
    rerun(book)
    first, _ = turn_saying(book, "kindness to let").quotations.all()
    assert first.text == "a little"
    mention = book.mentions.get(start_char=london.start, end_char=london.end)
    assert (mention.type, mention.entity.name, mention.entity.type) == ("GPE", "The Smoke", "GPE")


def test_mentions_are_added_and_removed_and_the_models_follow(analysed, annotator):
    book = analysed("Ann met Tom.\n\n“Go home,” said Tom.\n\nThe kettle sang. Ann sat down.\n")
    tom, kettle = Span(tag := book.text.rindex("Tom"), tag + 3), at(book, "The kettle")
    assert book.turns.get().cue == "explicit"
    assert not book.mentions.filter(text="The kettle").exists()

    removal = label_mention(book, tom, kind="NONE", user=annotator)
    label_mention(book, kettle, entity="Ann", user=annotator)
    with pytest.raises(UserError, match="would cross"):
        label_mention(book, at(book, "kettle sang"), kind="VEH", user=annotator)
    book.runs.filter(stage="mentions").update(inputs={})
    rerun(book)

    evidence = labelled_evidence(book)
    spans = evidence.mention_spans()
    assert (tom in spans, kettle in spans, spans == sorted(spans)) == (False, True, True)
    assert (evidence.links.antecedents < np.arange(len(spans))[:, None]).all()
    assert book.turns.get().cue != "explicit"
    shown = {one.span: one.entity for one in book.mentions.all()}
    assert (tom in shown, shown[kettle].name) == (False, "Ann")
    undo(removal.edit, user=annotator)
    assert book.mentions.get(start_char=tom.start).entity.name == "Tom"
