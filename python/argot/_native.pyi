"""argot/argot.h, and the warm path of a call. python/native/ has the source."""

import enum
from collections.abc import Callable, Hashable
from collections.abc import Sequence as _Sequence
from typing import Any, TypeAlias, TypeVar

from numpy.typing import NDArray

_Head = TypeVar("_Head", bound=Hashable)
_Settings: TypeAlias = _Sequence[tuple[str, str]]
_Choice: TypeAlias = tuple[str, str, str, _Settings]  # Target, architecture, format, options.
_Indirect: TypeAlias = Callable[[tuple[Any, ...], dict[str, Any]], Any]

version: str

class Hooks:
    classify: Callable[[type], Kind]  # Asked once for each type.
    export_dlpack: Callable[[Any], object]  # Gives a capsule.
    make_error: Callable[[int, str, str], Exception]  # From an ArgotError's fields.
    print: Callable[[str], object]
    pack_half: Callable[[float], int]
    to_dlpack: Any
    is_grad_enabled: Any
    increment_version: Any
    forward_ad: Any

hooks: Hooks

class Program:
    @property
    def is_from_cache(self) -> bool: ...
    def text(self, part: int, /) -> str: ...

def compile(
    name: bytes,
    text: bytes,
    targets: _Sequence[_Choice],
    entry_points: _Sequence[str],
    generic_arguments: _Sequence[str],
    conformances: _Sequence[str],
    defines: _Settings,
    include_paths: _Sequence[bytes],
    build_flags: int,
    compile_flags: int,
    fp_mode: int,
    /,
) -> Program: ...

class Function:
    @property
    def group_size(self) -> list[int]: ...
    def find(self, name: str, /) -> tuple[int, str]: ...

class Sequence:
    def replay(self, count: int, stream: int, /) -> None: ...

class Image:
    def read(self, data: NDArray[Any], /) -> None: ...

class Context:
    def __init__(self, target: str, index: int, settings: _Settings, /) -> None: ...
    @property
    def flags(self) -> int: ...
    @property
    def choice(self) -> _Choice: ...
    def load(self, program: Program, /) -> Function: ...
    def wait(self, stream: int, /) -> None: ...
    def sequence(self) -> Sequence: ...
    # `fields` are those of ArgotTextureInfo, from `flags` to `layers`.
    def image(self, fields: _Sequence[int], data: NDArray[Any], /) -> Image: ...

class Memory:
    def __init__(self, context: Context, size: int, is_zeroed: bool, signature: str, /) -> None: ...
    @property
    def _address(self) -> int: ...
    def _write(self, data: NDArray[Any], stream: int, /) -> None: ...
    def _read(self, data: NDArray[Any], stream: int, /) -> None: ...
    def _lend(
        self, shape: _Sequence[int], code: int, bits: int, device_type: int, device_index: int, /
    ) -> Any: ...

def advise_huge_pages(address: int, size: int, /) -> None: ...

class Kind(enum.Enum):
    BOOL = 0
    INTEGER = 1
    REAL = 2
    TEXT = 3
    DICT = 4
    LIST = 5
    BUFFER = 6
    TENSOR = 7
    DLPACK = 8
    MEMORY = 9
    IMAGE = 10
    OTHER = 11

def kind_of(value: object, /) -> Kind: ...

# DLPack's dtype and device; the shape; the strides in bytes; the address; and whether the array is
# read-only, needs a gradient, may have a tangent and is lazily negated.
def inspect(
    array: object, /
) -> (
    tuple[
        tuple[int, int, int],
        tuple[int, int],
        list[int],
        list[int],
        int,
        tuple[bool, bool, bool, bool],
    ]
    | None
): ...

class Plan:
    def __init__(self, function: Function, stream: Callable[[], int] | None, /) -> None: ...
    def set_groups(self, groups: _Sequence[int], /) -> None: ...
    def bind_operand(
        self, slot: int, kind: int, operand: int, offset: int, size: int, /
    ) -> None: ...
    def bind_bytes(self, slot: int, kind: int, data: bytes, /) -> int: ...
    def put_number(
        self, position: int, type: str, size: int, operand: int, complaint: str, /
    ) -> None: ...
    def add_result(self, allocate: Callable[[], object], /) -> None: ...
    def note_written(self, operand: int, /) -> None: ...
    def set_finish(self, finish: Callable[..., object], /) -> None: ...
    def record(self, sequence: Sequence, named: dict[str, Any], /) -> None: ...

def call(
    plans: dict[object, object],
    planner: Callable[[_Head, tuple[Any, ...], dict[str, Any]], Plan | _Indirect],
    head: _Head,
    positional: tuple[Any, ...],
    named: dict[str, Any],
    compare_addresses: bool,
    /,
) -> Any: ...

# graph/orders.h and graph/schedule.h.
def group_by_key(keys: NDArray[Any], offsets: NDArray[Any], order: NDArray[Any], /) -> None: ...
def order_as_tree(coordinates: NDArray[Any], leaf_size: int, order: NDArray[Any], /) -> None: ...

class Lanes(enum.Enum):
    Rows = 0
    Edges = 1
    Features = 2
    Packed = 3

class Schedule:
    lanes: Lanes
    wave_size: int
    group_size: int
    most_waves: int
    rows_per_group: int
    longest: int
    piece: int
    explanation: str
    def __init__(
        self,
        offsets: NDArray[Any],
        hit_rate: float,
        features: int,
        gathered: int,
        streamed: int,
        shared: int,
        results: int,
        sums_per_wave: bool,
        may_pack: bool,
        target: str,
        lanes: Lanes | None,
    ) -> None: ...
