"""Iterating over what a loader decodes ahead."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from typing import Any

from . import _core
from ._arrays import wrap
from ._info import ImageInfo, Origin


class Arrays(Iterator[Any]):
    """It is no generator, so that it can go on after it has raised the error of a bad image."""

    def __init__(
        self,
        loader: _core.Loader,
        origin: Origin,
        ordinal: int | None,
        *,
        is_batch: bool,
        raises: bool,
        least_sources: int = 0,
    ) -> None:
        """An array is dropped if fewer than `least_sources` went into it, bad ones included."""
        self.skipped: list[ImageInfo] = []
        self._loader: _core.Loader | None = loader
        self._origin = origin
        self._ordinal = ordinal
        self._is_batch = is_batch
        self._raises = raises
        self._least_sources = least_sources
        self._due: deque[_core.Report | _core.Array] = deque()

    def __next__(self) -> Any:
        while not self._due:
            self._fetch()
        due = self._due.popleft()
        if isinstance(due, _core.Report):
            raise self._origin.error_for(due)
        return wrap(due, self._origin, self._ordinal, self._is_batch)

    def _fetch(self) -> None:
        loader = self._loader
        array = loader.next() if loader else None
        if array is None:
            self._loader = None
            raise StopIteration
        skipped = array.skipped()
        if len(array) + len(skipped) < self._least_sources:
            return
        self.skipped.extend(map(self._origin.describe, skipped))
        if self._raises:
            self._due.extend(skipped)
        if array:
            self._due.append(array)
