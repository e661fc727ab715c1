"""Spares the command what Ragas and openai import and we never call, which is most of the time that they take to load.

The tests score all nine metrics through the command, so a new use of any of it would show.
"""

import sys
from collections.abc import Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from importlib.metadata import version
from types import ModuleType
from typing import NoReturn

# For its older interface. Ragas's version is pinned.
UNUSED_OF_RAGAS = ["datasets", "instructor", "langchain_community", "langchain_core", "langchain_openai", "tiktoken"]
# Any version of openai may be installed, and only the locked one is known to load without its types.
UNUSED_OF_OPENAI = {"3.76.1": ["openai.types"]}


def skip_unused_libraries() -> None:
    """Only for a process that is ours alone, since it holds for everything that the process imports."""
    unused = [*UNUSED_OF_RAGAS, *UNUSED_OF_OPENAI.get(version("openai"), [])]
    sys.meta_path.insert(0, _EmptyModules(unused))


class _Absent:
    """Enough of a class to be named in an annotation, or to be a base."""

    def __class_getitem__(cls, item: object) -> type:
        return cls

    def __new__(cls, *args: object, **kwargs: object) -> NoReturn:
        raise NotImplementedError(f"{cls.__name__} needs a library that {__name__} keeps from loading.")


class _EmptyModules(MetaPathFinder, Loader):
    def __init__(self, packages: Sequence[str]) -> None:
        self._prefixes = tuple(f"{package}." for package in packages)

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        return ModuleSpec(name, self, is_package=True) if f"{name}.".startswith(self._prefixes) else None

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = _absent


def _absent(name: str) -> type:
    if name.startswith("__"):
        raise AttributeError(name)
    return type(name, (_Absent,), {})
