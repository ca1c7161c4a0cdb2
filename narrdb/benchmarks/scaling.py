"""A long book's analysis against that of its first tenth."""

from pathlib import Path

from analysis.readers.files import read_path
from narrdb.benchmarks.whole_analysis import peak_megabytes, timed_analysis, warm_up

_TIMES = 10


def measure(path: Path) -> dict[str, float]:
    body = read_path(path).body
    warm_up(path)
    part = timed_analysis(path, (body.end - body.start) // _TIMES)
    whole = timed_analysis(path)
    return {
        "words": whole.words,
        "total_s": whole.seconds,
        "tenth_s": part.seconds,
        "ratio": whole.seconds / part.seconds,
        **{f"{stage}_ratio": whole.stages[stage] / own for stage, own in part.stages.items()},
        "peak_memory_mb": peak_megabytes(),
    }
