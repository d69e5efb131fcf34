"""The mark for tests that need a real spaCy pipeline."""

from importlib.util import find_spec

import pytest

needs_pipeline = pytest.mark.skipif(
    not (find_spec("spacy") and find_spec("en_core_web_sm")),
    reason='Install it with: pip install ".[tags]" && python -m spacy download en_core_web_sm',
)
