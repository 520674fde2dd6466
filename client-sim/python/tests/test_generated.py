"""The wire types are what the generator makes of today's schema and doc comments."""

from generator.modules import generate


def test_no_generated_module_is_stale():
    stale = [path.name for path, source in generate().items() if path.read_text("utf-8") != source]
    assert not stale, "run `python -m generator` in client-sim/python"
