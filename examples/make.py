"""Draw the example images again: `python examples/make.py`."""

from pathlib import Path

from palmary_models.synthetic.palms import synthetic_png

FOLDER = Path(__file__).parent

for palm, shots in {1: "abc", 2: "a"}.items():
    for shot, letter in enumerate(shots):
        (FOLDER / f"palm-{palm}-{letter}.png").write_bytes(synthetic_png(palm, shot))
