"""Who says what."""

from django.contrib.postgres.fields import ArrayField
from django.db import models

from analysis.document.turns import LETTER, SPEECH, TALE
from annotations.models.books import Book
from annotations.models.entities import Entity, reference
from annotations.models.fields import Answer, Audience, Source, Spanned

# A word as `str.split` has it. What PostgreSQL's \S matches depends on the server's locale.
_WORD = r"[^\t-\r\u001c- \u0085\u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]+"

# A turn's start, end and depth: the values of `Turn.PLACE`.
Place = tuple[int, int, int]


class Turn(Spanned):
    """One speaker's go: the quotations that one "said she" interrupts.

    Its span takes in the turns inside it, so only turns of one depth are disjoint. Quotations
    always are. `annotations.lookups` finds turns by their place.
    """

    PLACE = ("start_char", "end_char", "depth")

    class Kind(models.TextChoices):
        SPEECH = SPEECH
        TALE = TALE
        LETTER = LETTER

    class Cue(models.TextChoices):
        EXPLICIT = "explicit"
        ANAPHORIC = "anaphoric"
        IMPLICIT = "implicit"

    book = models.ForeignKey(Book, models.CASCADE, related_name="turns", db_index=False)
    position = models.PositiveIntegerField()
    kind = models.CharField(max_length=10, choices=Kind, default=SPEECH, db_default=SPEECH)
    depth = models.PositiveSmallIntegerField(default=0, db_default=0)
    holders = ArrayField(
        models.IntegerField(),
        default=list,
        db_default=[],
        help_text="The positions of the turns that hold it, outermost first.",
    )

    script_speaker = reference(null=True)
    model_speaker = reference(null=True)
    confidence = models.FloatField(null=True, help_text="The model's, in its own guess.")
    cue = models.CharField(max_length=10, choices=Cue, blank=True)
    runners_up = models.JSONField(default=list, help_text="Pairs of entity id and chance.")
    model_addressee = reference(null=True)
    scene = models.PositiveIntegerField(null=True, help_text="Its position.")
    listeners = models.JSONField(
        default=list, db_default=[], help_text="Pairs of entity id and chance."
    )
    review_rank = models.PositiveIntegerField(null=True, help_text="Counts only until labelled.")
    revised = models.PositiveIntegerField(
        default=0, help_text="The result of the speakers stage that last changed the guess."
    )

    # In force: `annotations.in_force.speakers` derives these from the prediction and the labels.
    speaker = models.ForeignKey(Entity, models.SET_NULL, null=True, related_name="turns")
    addressee = reference(null=True)
    answer = models.CharField(max_length=12, choices=Answer, blank=True)
    is_labelled = models.BooleanField(default=False)
    source = models.CharField(max_length=10, choices=Source, default=Source.MODEL)
    disputed = models.BooleanField(default=False)
    audience = models.CharField(max_length=12, choices=Audience, blank=True, db_default="")
    addressee_source = models.CharField(
        max_length=10, choices=Source, default=Source.MODEL, db_default=Source.MODEL
    )

    class Meta:
        ordering = ("book_id", "position")
        indexes = (models.Index(fields=("book", "start_char"), name="turn_offset"),)
        constraints = (
            # Deferred, because adding a turn renumbers those after it.
            models.UniqueConstraint(
                fields=("book", "position"), name="one_turn", deferrable=models.Deferrable.DEFERRED
            ),
        )

    def __str__(self) -> str:
        return f"Turn {self.position}"

    @property
    def place(self) -> Place:
        return self.start_char, self.end_char, self.depth

    @property
    def spoken_by(self) -> str:
        """The name or the special answer in force, for display."""
        return str(self.speaker or self.get_answer_display() or "Unknown")


class Quotation(Spanned):
    """One unbroken stretch of speech, without its marks."""

    book = models.ForeignKey(Book, models.CASCADE, related_name="quotations", db_index=False)
    turn = models.ForeignKey(Turn, models.CASCADE, related_name="quotations")
    text = models.TextField()
    words = models.GeneratedField(
        expression=models.Func(
            "text", models.Value(_WORD), function="regexp_count", output_field=models.IntegerField()
        ),
        output_field=models.IntegerField(),
        db_persist=True,
    )

    class Meta:
        ordering = ("book_id", "start_char")
        constraints = (
            models.UniqueConstraint(fields=("book", "start_char"), name="one_quotation"),
        )

    def __str__(self) -> str:
        return self.text
