"""The engines, by the name that a model gives. One is imported only when it is opened."""

from pkgutil import resolve_name

from settled.engines.engine import Engine

ENGINES = {
    "compiled": "settled.engines.native.engine:NativeEngine",
    "python": "settled.engines.cpython.engine:CPythonEngine",
}


def engine_class(name: str) -> type[Engine]:
    kind: type[Engine] = resolve_name(ENGINES[name])
    return kind


def open_engine(name: str, backend: str, threads: int) -> Engine:
    return engine_class(name).open(backend, threads)
