"""The time that a book takes for each token, beside a book in another language."""

from pathlib import Path

from narrdb.benchmarks.whole_analysis import peak_megabytes, timed_analysis, warm_up


def measure(book: Path, baseline: Path) -> dict[str, float]:
    warm_up(baseline)
    base = timed_analysis(baseline)
    warm_up(book)
    own = timed_analysis(book)
    return {
        "tokens": own.tokens,
        "total_s": own.seconds,
        "baseline_tokens": base.tokens,
        "baseline_total_s": base.seconds,
        "ratio_per_token": (own.seconds / own.tokens) / (base.seconds / base.tokens),
        "peak_memory_mb": peak_megabytes(),
    }
