"""How much memory an export of every chunk adds to a process."""

import multiprocessing
import os
import time
from concurrent.futures import ProcessPoolExecutor, wait
from typing import Any

import django
import psutil
from django.db import connection

from narrdb.tables.catalogue import find_table
from narrdb.tables.formats import PARQUET
from narrdb.tables.rows import select

_SAMPLE_SECONDS = 0.01


def measure() -> dict[str, float]:
    """As Parquet, which holds the most rows at once. Loading Arrow counts too."""
    # In a new process, because this one would reuse memory that it has freed.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), django.setup) as pool:
        process = psutil.Process(pool.submit(_connect, connection.settings_dict).result())
        peak = before = process.memory_info().rss
        began, export = time.perf_counter(), pool.submit(_export)
        while wait([export], _SAMPLE_SECONDS).not_done:
            peak = max(peak, process.memory_info().rss)
        return {
            "export_mb": export.result() / 2**20,
            "export_s": time.perf_counter() - began,
            "export_added_memory_mb": (peak - before) / 2**20,
        }


def _connect(settings: dict[str, Any]) -> int:
    connection.settings_dict.update(settings)
    connection.ensure_connection()
    return os.getpid()


def _export() -> int:
    selection = select(find_table("chunks"))
    return sum(map(len, PARQUET.as_file(selection.types, selection.stream())))
