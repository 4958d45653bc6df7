"""Working on several items at once, in threads that never hold up an exit."""

import queue
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from clawsweep.errors import ClawsweepError
from clawsweep.processes import kill_running

Item = TypeVar("Item")
Result = TypeVar("Result")
_SECONDS_TO_CLEAN_UP = 1  # for a worker whose program was killed to remove its temporary folder


def in_parallel(
    items: Sequence[Item], work: Callable[[Item], Result], jobs: int
) -> Iterator[tuple[Item, Result | ClawsweepError]]:
    """Yields each item with its result or its expected error, as it ends."""
    waiting = deque(items)
    ended: queue.SimpleQueue[tuple[Item, Result | ClawsweepError] | BaseException] = queue.SimpleQueue()

    def serve() -> None:
        while True:
            try:
                item = waiting.popleft()
            except IndexError:
                return
            try:
                ended.put((item, work(item)))
            except ClawsweepError as error:
                ended.put((item, error))
            except BaseException as unexpected:
                ended.put(unexpected)

    # Not an executor: it would wait at exit for HTTP calls, which nothing can interrupt.
    workers = [threading.Thread(target=serve, daemon=True) for _ in range(min(jobs, len(items)))]
    try:
        for worker in workers:
            worker.start()
        for _ in items:
            if isinstance(outcome := ended.get(), BaseException):
                raise outcome
            yield outcome
    except KeyboardInterrupt:
        waiting.clear()
        paid_for = [ended.get() for _ in range(ended.qsize())]
        kill_running()
        deadline = time.monotonic() + _SECONDS_TO_CLEAN_UP
        for worker in filter(threading.Thread.is_alive, workers):
            worker.join(max(deadline - time.monotonic(), 0))
        yield from (outcome for outcome in paid_for if isinstance(outcome, tuple))
        raise
    finally:
        waiting.clear()
