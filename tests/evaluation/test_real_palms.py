"""The published methods against their published figures. Set PALM_DATA to run these."""

import os
from pathlib import Path

import pytest

from palmary_models.evaluation.studies.el_tarhouni import BANDS, PUBLISHED

pytestmark = pytest.mark.skipif("PALM_DATA" not in os.environ, reason="PALM_DATA is not set")


def rank1(palms, name, options):
    palms.manifest = Path(os.environ["PALM_DATA"], name, "manifest.csv")
    return 100 * palms.json("--jobs", 2, "--input", "roi", *options.split())["rank1"]


@pytest.mark.parametrize(("protocol", "shots"), [("I", 6), ("II", 3)])
@pytest.mark.parametrize("band", BANDS)
@pytest.mark.parametrize(("method", "leeway"), [("PCLBP+PHOG", 0.6), ("PCMLBP", 1.5)])
def test_el_tarhouni_s_methods_reach_the_paper(palms, method, leeway, band, protocol, shots):
    options = f"--method {method.replace('+', '-')} --band {band} --enrol {shots}"
    published = PUBLISHED[protocol][method][BANDS.index(band)]
    assert rank1(palms, "polyu-ms", options) == pytest.approx(published, abs=leeway)


@pytest.mark.parametrize("hand", ["left", "right"])
def test_block_lbp_beats_pca_and_haar_as_in_the_thesis(palms, hand):
    lbp, pca, haar = (
        rank1(palms, "iitd", f"--method {method} --hand {hand} --enrol 2 --probes 2")
        for method in ("block-lbp", "pca", "haar")
    )
    assert lbp > max(pca, haar) + 5
