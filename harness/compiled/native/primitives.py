"""The instructions behind each `@primitive`, under the same names."""

import sys
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.extending import intrinsic

from harness.compiled.fields import PACK_WIDTH
from harness.compiled.native.packs import PACK, VECTOR, as_packs, call_llvm
from harness.compiled.native.views import WORD, advance, fixed_word


@intrinsic
def borrow(typing_context: Any, array: Any) -> Any:
    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        view = context.make_array(array)(context, builder, args[0])
        view.meminfo = view.meminfo.type(None)
        return view._getvalue()

    return array(array), generate


@intrinsic
def clock(typing_context: Any) -> Any:
    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        # Python's own counter, which needs no GIL, is the one clock that every platform has.
        if sys.version_info >= (3, 13):
            now = cgutils.alloca_once(builder, WORD)
            _call_c(builder, "PyTime_PerfCounterRaw", ir.IntType(32), now)
            return builder.load(now)
        return _call_c(builder, "_PyTime_GetPerfCounter", WORD)

    return types.int64(), generate


def _call_c(builder: Any, name: str, result: Any, *args: Any) -> Any:
    signature = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), args)


@intrinsic
def call_python(typing_context: Any, host: Any, request: Any) -> Any:
    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        state = context.make_helper(builder, host, args[0])
        python = context.get_python_api(builder)
        callback = builder.inttoptr(fixed_word(builder, state.links, 0), python.pyobj)
        lock = python.gil_ensure()
        numbers = builder.ptrtoint(state.header, WORD), args[1]
        arguments = [python.long_from_longlong(number) for number in numbers]
        answer = python.call_function_objargs(callback, arguments)
        for reference in (*arguments, answer):
            python.decref(reference)
        python.gil_release(lock)
        with cgutils.if_unlikely(builder, cgutils.is_null(builder, answer)):
            context.call_conv.return_exc(builder)
        return context.get_dummy_value()

    return types.none(host, types.int64), generate


@intrinsic
def spread(typing_context: Any, value: Any) -> Any:
    return PACK(types.float64), lambda *call: as_packs(*call)[0]


@intrinsic
def root(typing_context: Any, pack: Any) -> Any:
    return PACK(PACK), lambda context, builder, sig, args: call_llvm("sqrt", builder, *args)


@intrinsic
def any_less(typing_context: Any, left: Any, right: Any) -> Any:
    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        less = builder.fcmp_ordered("<", *as_packs(context, builder, sig, args))
        bits = builder.bitcast(less, ir.IntType(PACK_WIDTH))
        return builder.icmp_unsigned("!=", bits, bits.type(0))

    return types.boolean(left, right), generate


@intrinsic
def where_less(typing_context: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        packs = as_packs(context, builder, sig, args)
        return builder.select(builder.fcmp_ordered("<", *packs[:2]), *packs[2:])

    return PACK(left, right, then, otherwise), generate


@intrinsic
def store(typing_context: Any, pack: Any, out: Any, first: Any) -> Any:
    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        start = advance(builder, context.make_array(out)(context, builder, args[1]).data, args[2])
        builder.store(args[0], builder.bitcast(start, VECTOR.as_pointer()), align=8)
        return context.get_dummy_value()

    writable = types.Array(types.float64, 1, "C")
    return (types.none(PACK, out, types.int64), generate) if out == writable else None
