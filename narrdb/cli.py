"""The `narrdb` command."""

import ast
import os
import sys
from difflib import get_close_matches
from importlib.metadata import version
from pathlib import Path

from narrdb.collector import lasting_imports

_COMMANDS = Path(__file__).parent / "management" / "commands"
# Django's commands that work on files alone.
_NO_DATABASE = {"check", "collectstatic", "diffsettings", "findstatic", "spectacular"}
# Django's commands that look at the schema as it stands, or change it themselves.
_NO_MIGRATING = {"dbshell", "makemigrations", "migrate", "showmigrations", "sqlmigrate"}


def main() -> None:
    arguments = sys.argv[1:]
    match arguments:
        case [] | ["help"] | ["-h" | "--help", *_]:
            print(overview())
        case ["--version" | "version", *_]:
            print(f"narrdb {version('narrdb')}")
        case ["help", name, *_]:
            _run(name, ["--help"])
        case [name, *rest]:
            _run(name, rest)


def overview() -> str:
    commands = own_commands()
    width = max(map(len, commands), default=0)
    return "\n".join(
        [
            "usage: narrdb COMMAND [OPTIONS]",
            "",
            "An annotation and query server for scholars of fiction. Start with: narrdb serve",
            "",
            "commands:",
            *(f"  {name:{width}}  {summary}" for name, summary in commands.items()),
            "",
            "`narrdb COMMAND --help` gives a command's options; `narrdb --version` the version.",
            "Django's commands work too, such as createsuperuser, changepassword and shell.",
        ]
    )


def own_commands() -> dict[str, str]:
    """Each command's summary, read from its source so that nothing heavy is imported."""
    return {path.stem: _summary(path) for path in sorted(_COMMANDS.glob("[!_]*.py"))}


def _summary(path: Path) -> str:
    for node in ast.walk(ast.parse(path.read_bytes())):
        match node:
            case ast.Assign(targets=[ast.Name(id="help")], value=ast.Constant(value=str(text))):
                return text.partition(". ")[0].rstrip(".")
    return ""


def _run(name: str, arguments: list[str]) -> None:
    with lasting_imports():
        from narrdb.console import plain_failures

    os.environ["DJANGO_SETTINGS_MODULE"] = "narrdb.settings"
    with plain_failures():
        _dispatch(name, arguments)


def _dispatch(name: str, arguments: list[str]) -> None:
    import django
    from django.core.management import CommandError, get_commands, load_command_class

    with lasting_imports():
        django.setup()
    from narrdb.database.connection import start_server
    from narrdb.startup import prepare_database

    app = get_commands().get(name)
    if app is None:
        close = get_close_matches(name, own_commands(), n=1)
        advice = f"try `narrdb {close[0]}`" if close else "`narrdb --help` lists them"
        raise CommandError(f"There is no command {name!r}: {advice}.", returncode=2)
    if name == "flush":
        raise CommandError("That would delete every label: delete a book on its own page instead.")
    if app != "narrdb" and name not in _NO_DATABASE and not {"-h", "--help"} & set(arguments):
        if name in _NO_MIGRATING:
            start_server()
        else:
            prepare_database()
    with lasting_imports():
        command = load_command_class(app, name)
    command.run_from_argv(["narrdb", name, *arguments])
