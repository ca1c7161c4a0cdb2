"""Record this release for later ones to be tested against: `python -m tests.releases.make`.

Run it just before a release, and commit the folder. Once released, a folder never changes.
"""

import json
import os
import tempfile
from importlib.metadata import version
from pathlib import Path

import django


def main():
    folder = Path(__file__).with_name(version("narrdb"))
    folder.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as home:
        os.environ.pop("DATABASE_URL", None)
        os.environ.update(NARRDB_HOME=home, DJANGO_SETTINGS_MODULE="narrdb.settings")
        django.setup()
        from narrdb.backup.dump import back_up
        from narrdb.server.processes import running_database
        from tests.releases import library, observing

        with running_database():
            library.fill()
            back_up(folder / "backup.zip", force=True)
            (folder / "backup.zip").chmod(0o644)
            contents = json.dumps(observing.contents(), indent=1, ensure_ascii=False)
            (folder / "contents.json").write_text(contents + "\n", "utf-8")
            (folder / "surface.txt").write_text("\n".join(sorted(observing.surface())) + "\n")


if __name__ == "__main__":
    main()
