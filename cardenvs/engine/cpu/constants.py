"""Lets kernels take a game, or a part of its declaration, as a constant.

The object itself is the Numba type. So each game gets code of its own, and `game.kernels.apply` or
a field's place costs nothing at run time.
"""

from typing import Any

from numba import types
from numba.core.imputils import lower_constant, lower_getattr_generic
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import models, register_model, typeof_impl

from cardenvs.core.actions import Actions
from cardenvs.core.features import Feature, Features, Part
from cardenvs.core.fields import Scratch
from cardenvs.core.game import Game, Kernels
from cardenvs.core.layout import Field, Layout


class Constant(types.Dummy):  # type: ignore[misc]
    def __init__(self, value: Any) -> None:
        self.value = value
        super().__init__(type(value).__name__)

    @property
    def key(self) -> Any:
        return self.value


@infer_getattr
class _Attributes(AttributeTemplate):  # type: ignore[misc]
    key = Constant

    def generic_resolve(self, constant: Constant, name: str) -> Any:
        return self.context.resolve_value_type(getattr(constant.value, name))


def _lower_attribute(context: Any, builder: Any, constant: Constant, _: Any, name: str) -> Any:
    value = getattr(constant.value, name)
    numba_type = context.typing_context.resolve_value_type(value)
    if callable(value):
        return context.get_dummy_value()
    return context.get_constant_generic(builder, numba_type, value)


register_model(Constant)(models.OpaqueModel)
lower_getattr_generic(Constant)(_lower_attribute)
lower_constant(Constant)(lambda context, builder, numba_type, value: context.get_dummy_value())
for declaration in (Actions, Feature, Features, Field, Game, Kernels, Layout, Part, Scratch):
    typeof_impl.register(declaration)(lambda value, context: Constant(value))
