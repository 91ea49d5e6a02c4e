"""The rows that a rank needs of the others', and their exchange over MPI."""

import contextlib
import sys
import traceback
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from argot._scalars import NumPyArray


def abort(comm: Any, error: BaseException) -> None:
    """The other ranks would wait for this one for ever."""
    lines = "".join(traceback.format_exception(error))
    print(f"rank {comm.rank} of {comm.size} failed:\n{lines}", end="", file=sys.stderr, flush=True)
    comm.Abort(1)


def abort_on_uncaught(comm: Any) -> None:
    if comm.size > 1:
        sys.excepthook = lambda _, error, __: abort(comm, error)


@contextlib.contextmanager
def or_abort(comm: Any) -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        if comm.size > 1:
            abort(comm, error)
        raise


class Transfer:
    """Messages that are under way. It keeps their buffers."""

    def __init__(
        self,
        comm: Any,
        sent: Sequence[Sequence[NumPyArray]],
        received: Sequence[Sequence[NumPyArray]],
    ) -> None:
        """Each has, for each array, a contiguous part for each rank."""
        self._sent = sent
        self.bytes_sent, self.bytes_received = (
            sum(p.nbytes for parts in side for p in parts) for side in (sent, received)
        )
        self._requests = [
            post(part.reshape(-1).view(np.uint8), rank, tag)
            for post, side in ((comm.Irecv, received), (comm.Isend, sent))
            for tag, parts in enumerate(side)
            for rank, part in enumerate(parts)
            if part.size
        ]

    def wait(self) -> None:
        for request in self._requests:
            request.Wait()


class Halo:
    """Making one, like using one, is something that all ranks do together."""

    def __init__(self, comm: Any, sources: NumPyArray, bounds: NumPyArray) -> None:
        """`sources` rise, and none is this rank's. Rank r's start at bounds[r]."""
        self.comm, self.size = comm, len(sources)
        self._cuts = np.searchsorted(sources, bounds[1:-1])
        asked = comm.alltoall(np.split(sources, self._cuts))
        self._wanted = [rows - bounds[comm.rank] for rows in asked]

    def fetch(self, arrays: Sequence[NumPyArray]) -> tuple[list[NumPyArray], Transfer]:
        """The halo's rows of each array, once the transfer has ended."""
        halos = [np.empty((self.size, *array.shape[1:]), array.dtype) for array in arrays]
        sent = [[np.ascontiguousarray(array[rows]) for rows in self._wanted] for array in arrays]
        return halos, Transfer(self.comm, sent, [np.split(halo, self._cuts) for halo in halos])

    def give_back(
        self, gradients: Sequence[NumPyArray], rows: int
    ) -> tuple[list[NumPyArray], Transfer]:
        """What the other ranks' halos add to the gradients of this one's own `rows`."""
        sent = [np.split(np.ascontiguousarray(gradient), self._cuts) for gradient in gradients]
        received = [
            [np.empty((len(w), *g.shape[1:]), g.dtype) for w in self._wanted] for g in gradients
        ]
        (transfer := Transfer(self.comm, sent, received)).wait()
        totals = [np.zeros((rows, *gradient.shape[1:]), gradient.dtype) for gradient in gradients]
        for total, parts in zip(totals, received, strict=True):
            for wanted, part in zip(self._wanted, parts, strict=True):
                total[wanted] += part
        return totals, transfer
