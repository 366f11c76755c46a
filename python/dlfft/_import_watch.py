"""Notices that a module has been imported, so that the switch need not import it.

Importing scipy.signal takes longer than many programs spend on transforms.
"""

import sys
from collections.abc import Callable, Collection, Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any


class ImportWatch:
    """A finder for sys.meta_path. It leaves finding and loading to the others."""

    def __init__(self, names: Collection[str], on_import: Callable[[], None]) -> None:
        self.imported: set[str] = set()  # those of the names whose import has ended
        self._names = names
        self._on_import = on_import

    def start(self) -> None:
        """It never stops, since taking a finder away could make another thread skip the next."""
        if self not in sys.meta_path:
            sys.meta_path.insert(0, self)
        for name in self._names:
            if sys.modules.get(name):
                import_module(name)  # which waits for a thread that is still at it
                self.imported.add(name)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in self._names:
            return None
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        specs = (each.find_spec(name, path, target) for each in later if hasattr(each, "find_spec"))
        spec = next(filter(None, specs), None)
        if spec and hasattr(spec.loader, "exec_module"):
            spec.loader = _Loader(spec.loader, self._note)  # type: ignore[assignment]
        return spec

    def _note(self, name: str) -> None:
        self.imported.add(name)
        self._on_import()


class _Loader:
    """Stands for a module's own loader until the module runs."""

    def __init__(self, loader: Any, then: Callable[[str], None]) -> None:
        self._loader = loader
        self._then = then

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: Any) -> None:
        module.__loader__ = module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        self._then(module.__name__)
