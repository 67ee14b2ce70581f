"""Work spread over every core, with a progress bar."""

import multiprocessing
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from rich.console import Console
from rich.progress import track
from threadpoolctl import threadpool_limits

Item = TypeVar("Item")
Result = TypeVar("Result")

# Each batch carries a copy of the work's bound arguments, which can be a whole gallery.
MOST_BATCHES = 40


@dataclass(frozen=True)
class Cores:
    executor: Executor

    def map(
        self, title: str, work: Callable[[Item], Result], items: Sequence[Item]
    ) -> list[Result]:
        """The results in order. The bar goes to standard error, which leaves the output clean."""
        results = self.executor.map(
            partial(_on_one_thread, work), items, chunksize=1 + len(items) // MOST_BATCHES
        )
        return list(track(results, f"{title:<24}", len(items), console=Console(stderr=True)))


@contextmanager
def all_cores() -> Iterator[Cores]:
    executor = ProcessPoolExecutor(
        mp_context=multiprocessing.get_context("spawn"), initializer=_leave_interrupts_to_parent
    )
    try:
        yield Cores(executor)
    finally:
        executor.shutdown(cancel_futures=True)


def _leave_interrupts_to_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _on_one_thread(work: Callable[[Item], Result], item: Item) -> Result:
    with threadpool_limits(1):
        return work(item)
