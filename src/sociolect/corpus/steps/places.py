"""Named places, as bounding boxes or GeoJSON, and which of them each post came from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from sociolect.base.arrays import Array
from sociolect.base.errors import InputError
from sociolect.base.kernel import bare_kernel
from sociolect.corpus.columns import find
from sociolect.corpus.fields import post_fields
from sociolect.corpus.formats.records import whole_document
from sociolect.corpus.opening import Tally, extension, opened
from sociolect.corpus.source import Source
from sociolect.corpus.steps.funnel import Funnel
from sociolect.corpus.steps.labels import own_table

_SIDES = ("west", "south", "east", "north")


@dataclass(frozen=True)
class _Area:
    labels: dict[str, str | None]
    box: tuple[float, ...]  # west, south, east, north
    rings: tuple[Array, ...] = ()  # (points, 2): an outline and its holes; none for a plain box

    def holds(self, x: Array, y: Array) -> Array:
        west, south, east, north = self.box
        across = (west <= x) & (x <= east) if west <= east else (west <= x) | (x <= east)
        points = np.flatnonzero(across & (south <= y) & (y <= north))
        inside = np.full(len(points), not self.rings)
        for ring in self.rings if len(points) else ():
            _flip_inside(ring, x[points], y[points], inside)
        found: Array = points[inside]
        return found


@dataclass(frozen=True)
class Places:
    """A lookup by coordinates. A post in two places with different labels gets neither."""

    areas: tuple[_Area, ...]
    rows: tuple[int, ...]  # of ``labels``, for each area
    labels: pl.DataFrame
    key: str = "place"

    @classmethod
    def read(cls, path: str | None, boxes: Sequence[str] = (), encoding: str = "utf-8") -> Places:
        areas = list(map(_typed_box, boxes))
        if path:
            areas += (_features if extension(path) in (".geojson", ".json") else _boxes)(path, encoding)
        if not areas:
            raise InputError(f"{path} holds no place. Give it a box or a polygon for each.")
        names = list(dict.fromkeys(name for area in areas for name in area.labels))
        labels = [tuple(map(area.labels.get, names)) for area in areas]
        distinct = list(dict.fromkeys(labels))
        table = pl.DataFrame(distinct, dict.fromkeys(names, pl.String), orient="row")
        return cls(tuple(areas), tuple(map(distinct.index, labels)), table)

    def entries(self, frame: pl.DataFrame, source: Source, funnel: Funnel) -> pl.Series:
        fields = post_fields(frame)
        if fields.longitude is None or fields.latitude is None:
            raise InputError(f"{source.name} has no columns latitude and longitude, which places need.")
        x, y = fields.longitude.to_numpy(), fields.latitude.to_numpy()
        found, clash = np.full(frame.height, -1), np.zeros(frame.height, bool)
        for area, row in zip(self.areas, self.rows, strict=True):
            points = area.holds(x, y)
            clash[points] |= (found[points] >= 0) & (found[points] != row)
            found[points] = row
        return pl.Series(np.where(clash, -1, found)).replace(-1, None)


def _typed_box(spelled: str) -> _Area:
    name, _, sides = spelled.rpartition("=")
    if not name.strip():
        raise InputError(f"--box {spelled} has no label. Write LABEL=WEST,SOUTH,EAST,NORTH.")
    return _box({"label": name.strip()}, sides.split(","), f"--box {spelled}")


def _boxes(path: str, encoding: str) -> Iterator[_Area]:
    table = own_table(path, encoding)
    sides = [name for side in _SIDES if (name := find(table.columns, side))]
    if len(sides) < len(_SIDES) or table.width == len(sides):
        raise InputError(f"{path} is not a table of boxes. It needs a label, west, south, east and north.")
    for number, row in enumerate(table.iter_rows(named=True), 1):
        edges = [(row.pop(side) or "").replace(",", ".") for side in sides]
        yield _box(row, edges, f"{path}, row {number}")


def _box(labels: dict[str, str | None], sides: list[str], place: str) -> _Area:
    try:
        west, south, east, north = (float(side.replace("\u2212", "-")) for side in sides)
    except ValueError:
        west = south = east = north = np.nan
    if not (-90 <= south < north <= 90 and abs(west) <= 180 and abs(east) <= 180):
        raise InputError(f"{place} is not a box. Give west, south, east and north in decimal degrees.")
    return _Area(labels, (west, south, east, north))


def _features(path: str, encoding: str) -> Iterator[_Area]:
    with opened(path, encoding, "", Tally()) as file:
        content = whole_document(file)
    features = content.get("features", [content]) if isinstance(content, dict) else [content]
    for number, feature in enumerate(features if isinstance(features, list) else [features], 1):
        try:
            areas = list(_polygons(feature))
        except AttributeError, LookupError, TypeError, ValueError:
            raise InputError(
                f"{path}, feature {number} is not a named area. Each needs a Polygon or MultiPolygon in "
                "degrees, longitude first, and a property called label or name."
            ) from None
        yield from areas


def _polygons(feature: Any) -> Iterator[_Area]:
    properties, geometry = feature["properties"], feature["geometry"]
    label = properties[find(properties, "label") or find(properties, "name")]
    outlines = geometry["coordinates"]
    for polygon in {"Polygon": [outlines], "MultiPolygon": outlines}[geometry["type"]]:
        rings = tuple(np.array([point[:2] for point in ring], np.float64) for ring in polygon)
        if label is None or not all((np.abs(ring) <= (180.01, 90.01)).all() for ring in rings):
            raise ValueError
        yield _Area({"label": str(label)}, (*rings[0].min(axis=0), *rings[0].max(axis=0)), rings)


@bare_kernel
def _flip_inside(ring: Array, x: Array, y: Array, inside: Array) -> None:
    """Flip ``inside`` for each edge that a line due east from the point crosses."""
    for edge in range(len(ring)):
        x0, y0, x1, y1 = ring[edge - 1, 0], ring[edge - 1, 1], ring[edge, 0], ring[edge, 1]
        for point in range(len(x)):
            if (y0 > y[point]) != (y1 > y[point]) and x[point] < x0 + (y[point] - y0) * (x1 - x0) / (y1 - y0):
                inside[point] = not inside[point]
