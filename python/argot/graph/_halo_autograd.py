"""The steps of a partition's aggregation that send gradients between ranks."""

from collections.abc import Callable, Sequence
from typing import Any

import torch

from argot._scalars import NumPyArray
from argot.graph._halo import Halo, Transfer, or_abort


class Fetched(torch.autograd.Function):  # type: ignore[misc]
    """Ties the halos that have come to the arrays that this rank sent its own rows of."""

    @staticmethod
    def forward(
        context: Any,
        halo: Halo,
        note: Callable[[Transfer], None],
        halos: Sequence[NumPyArray],
        *arrays: Any,
    ) -> Any:
        context.halo, context.note, context.rows = halo, note, len(arrays[0])
        return tuple(map(torch.from_numpy, halos))

    @staticmethod
    @torch.autograd.function.once_differentiable  # type: ignore[untyped-decorator]
    def backward(context: Any, *gradients: Any) -> Any:
        with or_abort(context.halo.comm):
            totals, transfer = context.halo.give_back(
                [g.numpy(force=True) for g in gradients], context.rows
            )
        context.note(transfer)
        return None, None, None, *map(torch.from_numpy, totals)


class Shared(torch.autograd.Function):  # type: ignore[misc]
    """Parameters that every rank has, each of which gets the whole gradient."""

    @staticmethod
    def forward(context: Any, comm: Any, *parameters: Any) -> Any:
        context.comm = comm
        return tuple(parameter.clone() for parameter in parameters)

    @staticmethod
    @torch.autograd.function.once_differentiable  # type: ignore[untyped-decorator]
    def backward(context: Any, *gradients: Any) -> Any:
        with or_abort(context.comm):
            # Not Allreduce, which may add in another order on each rank.
            ranks = context.comm.allgather([gradient.numpy(force=True) for gradient in gradients])
        return None, *(torch.as_tensor(sum(parts)) for parts in zip(*ranks, strict=True))
