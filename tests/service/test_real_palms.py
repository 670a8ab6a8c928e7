"""Accuracy over HTTP, with default settings, on the palms under $PALM_DATA."""

import os

import pytest

from benchmarks.palms import POLYU_BANDS, visits
from palmary_models.terms import Band
from tests.service.harness import ok

pytestmark = pytest.mark.skipif("PALM_DATA" not in os.environ, reason="PALM_DATA is not set")


def enrolled(deployment, band, palms, shots):
    api = deployment.serve().api
    for subject, (first, _) in enumerate(palms):
        files = [(band.value, file) for file in first[:shots]]
        ok(api("POST", "/v1/enrol", files=files, data={"subject": subject}), 201)
    api.retrain()
    return lambda file, **data: ok(api("POST", "/v1/identify", files={band.value: file}, data=data))


@pytest.mark.parametrize("shots", [6, 3], ids=["I", "II"])
@pytest.mark.parametrize("band", POLYU_BANDS)
def test_rank_1_beats_the_paper_in_both_protocols(sqlite, band, shots):
    identify = enrolled(sqlite, band, visits(band), shots)
    errors = sum(
        identify(file, top=1)["candidates"][0]["subject"] != str(subject)
        for subject, (_, second) in enumerate(visits(band))
        for file in second
    )
    print(f"{band}, {shots} enrolled: {errors} errors")
    assert errors <= 3


def test_tongji_names_the_enrolled_and_no_stranger(sqlite):
    known, strangers = visits(Band.WHITE)[:180], visits(Band.WHITE)[180:]
    identify = enrolled(sqlite, Band.WHITE, known, 3)
    missed = sum(
        (identify(file)["match"] or {}).get("subject") != str(subject)
        for subject, (_, second) in enumerate(known)
        for file in second
    )
    named = sum(bool(identify(file)["match"]) for a, b in strangers for file in a + b)
    print(f"{missed} missed, {named} strangers named")
    assert missed <= 3
    assert named <= 1
