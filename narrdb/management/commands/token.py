from typing import Any

from django.contrib.auth.models import User
from django.core.management.base import CommandParser

from analysis.errors import UserError
from annotations.actions.accounts import issue_token
from narrdb.management.base import NarrdbCommand


class Command(NarrdbCommand):
    help = "Print a user's token for the REST API, making one if they have none."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("user", metavar="USER", help="the name that they log in with")
        parser.add_argument("--new", action="store_true", help="replace the token that they have")

    def handle(self, *args: Any, **options: Any) -> None:
        name = options["user"]
        users = User.objects.filter(is_active=True, is_staff=True)
        user = users.filter(username=name).first() if name.isprintable() else None
        if user is None:
            raise UserError(f"There is no active user {name!r} with Staff ticked; see the admin.")
        self.stdout.write(issue_token(user, replace=options["new"]))
