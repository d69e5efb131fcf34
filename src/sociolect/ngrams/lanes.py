"""Eight floats in one vector register, as a type that kernels can use.

Loops over a handful of classes are too short for the compiler to vectorise by itself.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from sociolect.base.arrays import Array

LANES = 8
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")  # type: ignore[no-untyped-call, unused-ignore]


_LANES = _Lanes()
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    data = cgutils.create_struct_proxy(kind)(context, builder, value=array).data
    return builder.bitcast(builder.gep(data, [index]), _VECTOR.as_pointer())


def _splat(typing: Any, value: Any) -> Any:
    """The value in every lane."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(ir.Constant(_VECTOR, None), arguments[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.Constant(ir.VectorType(ir.IntType(32), LANES), None))

    return _LANES(types.float32), build


def _load(typing: Any, array: Any, index: Any) -> Any:
    """Eight floats of a contiguous float32 array, from a flat index. All eight must exist."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, array, *arguments), align=4)

    return _LANES(array, types.int64), build


def _store(typing: Any, array: Any, index: Any, lanes: Any) -> Any:
    """The reverse of ``load``."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _address(context, builder, array, *arguments[:2]), align=4)

    return types.none(array, types.int64, _LANES), build


def _multiply_add(typing: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c in each lane."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.fadd(
            builder.fmul(*arguments[:2], flags=["contract"]), arguments[2], flags=["contract"]
        )

    return _LANES(_LANES, _LANES, _LANES), build


def _prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Start loading the cache line at a flat index of a contiguous array, without waiting for it."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = builder.bitcast(_address(context, builder, array, *arguments), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, *map(cgutils.int32_t, (0, 3, 1))])

    return types.none(array, types.int64), build


def aligned(rows: int, width: int = LANES) -> Array:
    """(rows, width) float32 zeros that start on a cache line, so that a row spans as few as it can."""
    room = np.zeros(rows * width + 16, np.float32)
    skip = -room.ctypes.data // 4 % 16
    return room[skip : skip + rows * width].reshape(rows, width)


prefetch: Any = intrinsic(_prefetch)
splat: Any = intrinsic(_splat)
load: Any = intrinsic(_load)
store: Any = intrinsic(_store)
multiply_add: Any = intrinsic(_multiply_add)
