import json
from io import StringIO

import pytest
from django.core.management import call_command

from analysis.errors import UserError


def test_the_readers_of_plays_meet_their_targets(shared):
    output = StringIO()
    call_command("evaluate", "plays", "--data", str(shared / "data"), stdout=output)
    [figures] = json.loads(output.getvalue()).values()
    assert figures["plays"] == figures["with_five_acts"] == 26
    assert figures["in_a_speech"] >= 0.99
    assert figures["speaker_as_printed"] >= 0.99
    assert figures["hamlet_largest_gap_in_points"] < 2


def test_missing_plays_are_named(tmp_path):
    with pytest.raises(UserError, match="must hold shakespeare"):
        call_command("evaluate", "plays", "--data", str(tmp_path))
