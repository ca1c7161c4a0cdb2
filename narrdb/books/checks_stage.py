"""The stage `checks`: look for signs that a book was not read well."""

from analysis.languages import profile
from analysis.quality import ReadingProblem, check_structure, check_text
from annotations.models import Book
from narrdb.pipeline.memory import remembered
from narrdb.pipeline.segments import sections_of
from narrdb.pipeline.stage import Progress, Stage
from narrdb.quotations.dialogue import spoken_turns


class ChecksStage(Stage[list[ReadingProblem]]):
    name = "checks"
    version = 1
    after = ("speakers",)

    def compute(self, book: Book, progress: Progress) -> list[ReadingProblem]:
        turns, language = spoken_turns(book), profile(book.language)
        speech, in_force = list(turns.values()), dict(book.turns.values_list("pk", "speaker"))

        def in_text() -> list[ReadingProblem]:
            return check_text(book.masked, book.body, speech, language, book.form)

        speakers = [in_force.get(pk) for pk in turns]
        return [
            *remembered(book, self.name, speech, in_text),
            *check_structure(sections_of(book), speech, speakers, book.form),
        ]

    def store(self, book: Book, result: list[ReadingProblem]) -> None:
        book.findings = [problem.as_json() for problem in result]
        book.save(update_fields=("findings",))
