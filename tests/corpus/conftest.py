import json

import pytest

from sociolect.corpus import opening, spill


@pytest.fixture
def save(tmp_path):
    """Write text, bytes, or records as JSON Lines, into the scratch folder."""

    def write(name, content):
        if isinstance(content, list):
            content = "".join(json.dumps(record) + "\n" for record in content)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def tiny_memory(monkeypatch):
    """Call it to make a small input behave as a huge one: many batches, all of them spilled to disk."""

    def shrink(batch=2000):
        monkeypatch.setattr(opening, "BATCH_BYTES", batch)
        monkeypatch.setattr(spill, "HELD_BYTES", 4 * batch)
        monkeypatch.setattr(spill, "FRAME_BYTES", 2 * batch)
        monkeypatch.setattr(spill, "_BUCKETS", 4)
        monkeypatch.setattr(spill, "_ROWS_A_BUCKET", 50)

    return shrink
