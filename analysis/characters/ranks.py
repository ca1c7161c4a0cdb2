"""Major, intermediate and minor characters, as paper 001 divides them."""

_MAJOR_SHARE = 0.1
_MAJOR_TURNS = 100
_INTERMEDIATE_TURNS = 35


def rank(turns: int, share_of_dialogue: float) -> str:
    """Major with a tenth of the dialogue or 100 turns; otherwise minor with fewer than 35."""
    if share_of_dialogue >= _MAJOR_SHARE or turns >= _MAJOR_TURNS:
        return "major"
    return "intermediate" if turns >= _INTERMEDIATE_TURNS else "minor"
