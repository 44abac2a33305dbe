"""Timing beside a peer, and peak memory."""

import argparse
import ctypes
import gc
import multiprocessing
import platform
import re
import statistics
import time
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version
from pathlib import Path

import corpora


def parse_arguments(description, rounds=3):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", nargs="?", type=Path, default=corpora.DEFAULT_FOLDER)
    parser.add_argument("--rounds", type=int, default=rounds)
    parser.add_argument("--only", default="", help="run the cases that match this")
    parser.add_argument("--chart", type=Path, help="draw the ratios in this file")
    arguments = parser.parse_args()
    if not arguments.data.is_dir():
        parser.error(f"{arguments.data} is not a folder: see docs/contributing.md")
    arguments.wants = lambda name: re.search(arguments.only, name) is not None
    return arguments


def print_environment(*packages):
    versions = ", ".join(f"{name} {version(name)}" for name in packages)
    print(f"Python {platform.python_version()} on {platform.machine()}, {versions}\n")


def timed(function):
    gc.collect()
    start = time.perf_counter()
    result = function()
    return time.perf_counter() - start, result


def race(functions, rounds, check=None):
    """Run the functions in turn, `rounds` times, and give each one's seconds.

    `check` gets the results of the first round.
    """
    seconds = {name: [] for name in functions}
    for round_ in range(rounds):
        results = {}
        for name, function in functions.items():
            elapsed, result = timed(function)
            seconds[name].append(elapsed)
            if check and not round_:
                results[name] = result
            del result
        if results:
            check(results)
    return seconds


def ratio(slow, fast):
    """Give the median of each round's ratio, so that drifting noise cancels."""
    return statistics.median(a / b for a, b in zip(slow, fast, strict=True))


def duration(seconds):
    median = statistics.median(seconds)
    if median < 0.001:
        return f"{median * 1e6:.0f} µs"
    return f"{median * 1000:.0f} ms" if median < 1 else f"{median:.2f} s"


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*cells):
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))


def print_race(case, seconds):
    """Print a row for each peer of "ours"."""
    for peer in list(seconds)[1:]:
        times = duration(seconds[peer]), duration(seconds["ours"])
        print_row(case, peer, *times, f"{ratio(seconds[peer], seconds['ours']):.2f}×")


def in_new_process(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def memory_status(field):
    """Give VmRSS or VmHWM, the resident memory or its peak, in MB. Linux only."""
    status = Path("/proc/self/status").read_text()
    return int(re.search(rf"{field}:\s+(\d+) kB", status)[1]) * 1024 / 1e6


def peak_above_now(function):
    """Give how far a call raises resident memory at its peak, in MB."""
    gc.collect()
    # Free memory that the allocator kept would hide part of the rise.
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    before = memory_status("VmRSS")
    function()
    return memory_status("VmHWM") - before
