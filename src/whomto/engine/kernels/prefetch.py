"""Ask the processor for memory before it is needed.

A walk visits rows all over a large graph, and would otherwise wait for each of them in turn. This takes
about a quarter off the sparse kernels at 100,000 people, and changes no result.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from whomto.engine.kernels.arrays import Array, Csr
from whomto.engine.kernels.compiling import kernel

_LINE, _AHEAD = 16, 64  # In entries of four bytes. Past the start of a row, the processor keeps up by itself.


def _typed_prefetch(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), ir.IntType(8).as_pointer())
        for_reading, keep_close, as_data = (ir.IntType(32)(flag) for flag in (0, 3, 1))
        signature = ir.FunctionType(ir.VoidType(), [address.type, *[ir.IntType(32)] * 3])
        function = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=signature)
        builder.call(function, [address, for_reading, keep_close, as_data])
        return context.get_dummy_value()

    return types.void(array, types.intp), generate


prefetch = intrinsic(_typed_prefetch)
"""In a kernel, `prefetch(array, index)` asks for the element at this index of the flattened array."""


@kernel
def prefetch_rows(matrix: Csr, rows: Array, start: int, end: int) -> None:
    """The beginning of each of the rows `rows[start:end]`."""
    is_plain = matrix.values.shape[1] == 1  # Of several channels, kernels read only a few entries.
    for i in range(start, end):
        first, last = matrix.indptr[np.uint32(rows[i])], matrix.indptr[np.uint32(rows[i]) + 1]
        for ahead in range(0, _AHEAD, _LINE):  # As many steps for every row, so that none is mispredicted.
            prefetch(matrix.indices, min(first + ahead, last))
            prefetch(matrix.values, min(first + ahead, last) * is_plain)
