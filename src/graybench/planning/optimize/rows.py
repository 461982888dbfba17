"""Products with one packed row of the influence matrix, a tile at a time, for use in kernels.

numba cannot vectorise these loops, so they are written in LLVM's portable vector instructions.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

CACHE_LINE_BYTES = 64
LANES = 16  # beamlets in a tile: in float32, one cache line
TILES_PER_TURN = 2  # of a loop. A row's tiles are a multiple of this, and fill whole cache lines

_INT32, _INT64 = ir.IntType(32), ir.IntType(64)
_SINGLES = ir.VectorType(ir.FloatType(), LANES)


class _Row:
    """Emits the instructions for an intrinsic of (values, places, first tile, end tile, ...)."""

    def __init__(self, context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        self.builder, self.first, self.end = builder, arguments[2], arguments[3]
        self.values, self.places, *self.vectors = (
            context.make_array(kind)(context, builder, value).data
            for kind, value in zip(signature.args, arguments, strict=True)
            if isinstance(kind, types.Array)
        )

    @contextmanager
    def each_turn(self) -> Iterator[Any]:
        with cgutils.for_range_slice(
            self.builder, self.first, self.end, _INT64(TILES_PER_TURN)
        ) as (tile, _):
            yield tile

    def address(self, data: Any, index: Any) -> Any:
        """Of the tile that starts at an entry of an array."""
        tile = ir.VectorType(data.type.pointee, LANES)
        return self.builder.bitcast(self.builder.gep(data, [index]), tile.as_pointer())

    def tiles(self, first: Any) -> Iterator[tuple[Any, ...]]:
        """One turn's tiles: the address of their values, and their address in each vector."""
        b = self.builder
        for tile in (b.add(first, _INT64(i)) for i in range(TILES_PER_TURN)):
            place = b.zext(b.load(b.gep(self.places, [tile])), _INT64)
            stored = self.address(self.values, b.mul(tile, _INT64(LANES)))
            yield stored, *(self.address(vector, place) for vector in self.vectors)

    def entries(self, stored: Any) -> Any:
        return self.builder.uitofp(self.builder.load(stored, align=2), _SINGLES)

    def spread(self, value: Any) -> Any:
        one = self.builder.insert_element(_SINGLES(None), value, _INT32(0))
        return self.builder.shuffle_vector(one, one, ir.VectorType(_INT32, LANES)(None))

    def multiply_add(self, first: Any, second: Any, total: Any) -> Any:
        product = self.builder.fmul(first, second, flags=["contract"])
        return self.builder.fadd(product, total, flags=["contract"])


def _row_sum(squared: bool) -> Any:
    @intrinsic
    def row_sum(_: Any, values: Any, places: Any, first: Any, end: Any, vector: Any) -> Any:
        def emit(context: Any, b: Any, *call: Any) -> Any:
            row, zeros = _Row(context, b, *call), _SINGLES(None)
            totals = [cgutils.alloca_once_value(b, zeros) for _ in range(TILES_PER_TURN)]
            with row.each_turn() as turn:
                for total, (stored, address) in zip(totals, row.tiles(turn), strict=True):
                    entries, factors = row.entries(stored), b.load(address, align=4)
                    if squared:
                        factors = b.fmul(factors, entries)
                    else:
                        factors = b.select(b.fcmp_ordered(">", factors, zeros), factors, zeros)
                    b.store(row.multiply_add(entries, factors, b.load(total)), total)
            total = b.fadd(*map(b.load, totals))
            while half := total.type.count // 2:
                lanes = ir.VectorType(_INT32, half)
                low, high = (lanes(list(range(i, i + half))) for i in (0, half))
                total = b.fadd(*(b.shuffle_vector(total, total, part) for part in (low, high)))
            return b.extract_element(total, _INT32(0))

        return types.float32(values, places, types.int64, types.int64, vector), emit

    return row_sum


# Each takes (values, places, first tile, end tile, vector).
row_times_positive_part = _row_sum(squared=False)
squared_row_times = _row_sum(squared=True)


@intrinsic
def add_row(
    _: Any, values: Any, places: Any, first: Any, end: Any, factor: Any, weights: Any, vector: Any
) -> Any:
    """vector += factor * weights * row, entry by entry."""

    def emit(context: Any, b: Any, signature: Any, arguments: Any) -> None:
        row = _Row(context, b, signature, arguments)
        factors = row.spread(arguments[4])
        with row.each_turn() as turn:
            for stored, weight, address in row.tiles(turn):
                scaled = b.fmul(factors, b.load(weight, align=4))
                total = row.multiply_add(row.entries(stored), scaled, b.load(address, align=4))
                b.store(total, address, align=4)

    span = types.int64, types.int64
    return types.void(values, places, *span, types.float32, weights, vector), emit


@intrinsic
def move_into_row(
    _: Any, values: Any, places: Any, first: Any, end: Any, factor: Any, vector: Any
) -> Any:
    """row = factor * vector, rounded, on the row's tiles. The vector is left at 0 there."""

    def emit(context: Any, b: Any, signature: Any, arguments: Any) -> None:
        row = _Row(context, b, signature, arguments)
        factors, halves = row.spread(arguments[4]), _SINGLES([0.5] * LANES)
        with row.each_turn() as turn:
            for stored, address in row.tiles(turn):
                scaled = row.multiply_add(factors, b.load(address, align=4), halves)
                b.store(b.fptoui(scaled, stored.type.pointee), stored, align=2)
                b.store(_SINGLES(None), address, align=4)

    return types.void(values, places, types.int64, types.int64, types.float32, vector), emit


@intrinsic
def prefetch(_: Any, array: Any, first: Any, length: Any) -> Any:
    """Start fetching a slice of an array into the cache. It may run past the array's end."""

    def emit(context: Any, b: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, b, arguments[0]).data
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT32, _INT32, _INT32])
        function = cgutils.get_or_insert_function(b.module, kind, "llvm.prefetch.p0")
        flags = _INT32(0), _INT32(3), _INT32(1)  # for reading, into every level, data
        line = _INT64(CACHE_LINE_BYTES // context.get_abi_sizeof(data.type.pointee))
        data = b.gep(data, [arguments[1]])
        with cgutils.for_range_slice(b, _INT64(0), arguments[2], line) as (index, _):
            b.call(function, [b.bitcast(b.gep(data, [index]), cgutils.voidptr_t), *flags])

    return types.void(array, types.int64, types.int64), emit
