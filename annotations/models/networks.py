"""A book's networks, as the stage stores them with its default settings."""

from django.db import models

from annotations.models.books import Book
from annotations.models.entities import reference
from annotations.models.fields import Spanned


class Graph(models.TextChoices):
    NARRATIVE = "narrative", "Places named"
    SETTINGS = "settings", "Places where the scene is set"
    CONVERSATION = "conversation", "Conversation"
    COPRESENCE = "copresence", "Co-presence"


class OfGraph(models.Model):
    book = models.ForeignKey(Book, models.CASCADE, related_name="%(class)ss")
    graph = models.CharField(max_length=12, choices=Graph)

    class Meta:
        abstract = True
        ordering = ("id",)
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self._meta.verbose_name} of the {self.graph} graph"


class Star(OfGraph, Spanned):
    """From one place to the next."""

    place = reference()
    token = models.PositiveIntegerField()
    characters = models.JSONField(help_text="For each, an id and the offset and token of the name.")


class Edge(OfGraph):
    source = reference()
    target = reference()
    weight = models.PositiveIntegerField()


class Node(OfGraph):
    entity = reference()
    community = models.PositiveIntegerField()
    modularity = models.FloatField(help_text="Of the whole graph.")
    modularity_chance = models.FloatField(null=True, help_text="Null until the stage is rerun.")
    modularity_p = models.FloatField(null=True)
    centralities = models.JSONField()
