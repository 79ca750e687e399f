"""The pack type in kernels: an LLVM vector, which each processor splits as it needs."""

import operator
from functools import partial
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.extending import lower_builtin, models, register_model, type_callable

from harness.compiled.fields import PACK_WIDTH

VECTOR = ir.VectorType(ir.DoubleType(), PACK_WIDTH)


class PackType(types.Type):
    pass


PACK = PackType("pack")


@register_model(PackType)
class _PackModel(models.PrimitiveModel):
    def __init__(self, manager: Any, typ: Any) -> None:
        super().__init__(manager, typ, VECTOR)


def splat(builder: Any, number: Any) -> Any:
    blank = ir.VectorType(number.type, PACK_WIDTH)(ir.Undefined)
    first = builder.insert_element(blank, number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), PACK_WIDTH)(None))


def as_packs(context: Any, builder: Any, sig: Any, args: Any) -> list[Any]:
    """The arguments, with each plain number spread over all lanes."""
    packs = []
    for value, typ in zip(args, sig.args, strict=True):
        if typ != PACK:
            value = splat(builder, context.cast(builder, value, typ, types.float64))
        packs.append(value)
    return packs


def call_llvm(name: str, builder: Any, *packs: Any) -> Any:
    signature = ir.FunctionType(VECTOR, [VECTOR] * len(packs))
    name = f"llvm.{name}.v{PACK_WIDTH}f64"
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), packs)


def _define(operation: Any, emit: Any) -> None:
    def result_type(left: Any, right: Any) -> Any:
        numeric = all(isinstance(typ, PackType | types.Number) for typ in (left, right))
        return PACK if numeric and PACK in (left, right) else None

    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        return emit(builder, *as_packs(context, builder, sig, args))

    type_callable(operation)(lambda context: result_type)
    for operands in ((PackType, PackType), (PackType, types.Number), (types.Number, PackType)):
        lower_builtin(operation, *operands)(generate)


for _name, _emit in {
    "add": partial(ir.IRBuilder.fadd, flags=["contract"]),
    "sub": partial(ir.IRBuilder.fsub, flags=["contract"]),
    "mul": partial(ir.IRBuilder.fmul, flags=["contract"]),
    "truediv": ir.IRBuilder.fdiv,
    "pow": partial(call_llvm, "pow"),
}.items():
    _define(getattr(operator, _name), _emit)
    _define(getattr(operator, f"i{_name}"), _emit)
