"""Spares a process the libraries that Ragas imports for its older interface, which no metric of ours calls.

They are nine tenths of the time that `import ragas` takes. Ragas's version is pinned, and the tests score all nine
metrics through the command, so a new use of one of them would show.
"""

import sys
from collections.abc import Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import NoReturn

UNUSED = {"datasets", "instructor", "langchain_community", "langchain_core", "langchain_openai", "tiktoken"}


def skip_unused_libraries() -> None:
    """Only for a process that is ours alone, since it holds for everything that the process imports."""
    sys.meta_path.insert(0, _EmptyModules())


class _Absent:
    """Enough of a class to be named in an annotation, or to be a base."""

    def __class_getitem__(cls, item: object) -> type:
        return cls

    def __new__(cls, *args: object, **kwargs: object) -> NoReturn:
        raise NotImplementedError(f"{cls.__name__} needs a library that {__name__} keeps from loading.")


class _EmptyModules(MetaPathFinder, Loader):
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        return ModuleSpec(name, self, is_package=True) if name.partition(".")[0] in UNUSED else None

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = _absent


def _absent(name: str) -> type:
    if name.startswith("__"):
        raise AttributeError(name)
    return type(name, (_Absent,), {})
