import random
from pathlib import Path

import numpy as np
import pytest

from palmary_models.evaluation.entries import Entry
from palmary_models.evaluation.errors import EvaluationError
from palmary_models.evaluation.protocol import Protocol, split
from palmary_models.evaluation.selection import of_hand
from palmary_models.terms import Band, Hand


def listing(palms, sessions=2, shots=3, bands=(Band.RED,), subject=str):
    return [
        Entry(
            Path(),
            f"{palm}.{session}.{shot}",
            palm,
            subject(palm),
            Hand.UNSPECIFIED,
            band,
            session,
            shot,
            1,
        )
        for palm in palms
        for session in range(1, sessions + 1)
        for band in bands
        for shot in range(1, shots + 1)
    ]


def names(captures):
    return [capture[0].name for capture in captures]


def test_the_enrolment_s_visit_never_supplies_a_probe_when_there_is_a_later_one():
    made = split(listing("a"), Protocol(enrol=1))
    assert names(made.palms[0].enrolment) == ["a.1.1"]
    assert names(made.probes) == ["a.2.1", "a.2.2", "a.2.3"]


def test_the_whole_first_visit_is_enrolled_by_default():
    assert names(split(listing("a"), Protocol()).palms[0].enrolment) == ["a.1.1", "a.1.2", "a.1.3"]


def test_a_single_visit_is_halved_by_default():
    made = split(listing("a", sessions=1, shots=5), Protocol(probes=2))
    assert names(made.palms[0].enrolment) == ["a.1.1", "a.1.2"]
    assert names(made.probes) == ["a.1.3", "a.1.4"]


def test_every_image_of_the_last_palms_is_a_stranger():
    made = split(listing(["1", "2", "3", "9", "10"]), Protocol(probes=1, strangers=0.4))
    assert [palm.label for palm in made.palms if not palm.enrolment] == ["9", "10"]
    assert np.bincount(made.truth).tolist() == [1, 1, 1, 6, 6]


def test_the_order_of_the_rows_changes_nothing():
    entries, protocol = listing("abcde"), Protocol(enrol=2, strangers=0.4)
    shuffled = random.Random(0).sample(entries, len(entries))
    assert split(shuffled, protocol).entries == split(entries, protocol).entries


def test_the_bands_of_a_shot_stay_together():
    made = split(listing("a", bands=(Band.RED, Band.NIR)), Protocol())
    assert [[entry.band for entry in probe] for probe in made.probes] == [["red", "nir"]] * 3


def test_merged_labels_are_one_palm_even_through_a_third():
    protocol = Protocol(enrol=1, merge=(("d", "c"), ("a", "d")))
    made = split(listing("abcd", sessions=1, shots=2), protocol)
    assert [palm.label for palm in made.palms] == ["a", "b"]
    assert names(made.probes) == ["a.1.2", "c.1.1", "c.1.2", "d.1.1", "d.1.2", "b.1.2"]


def test_false_claims_are_of_other_subjects():
    entries = listing(["a1", "a2", "b1", "c1"], subject=lambda palm: palm[0])
    made = split(entries, Protocol(probes=1, strangers=0.25, impostors=5))
    assert made.claims(0, np.arange(3)).tolist() == [0, 2]
    assert sorted(made.claims(3, np.arange(3))) == [0, 1, 2]


def test_a_label_s_last_word_tells_the_hand():
    entries = listing(["1-left", "1_Right", "wright"], sessions=1, shots=1)
    assert [entry.palm for entry in of_hand(entries, Hand.RIGHT)] == ["1_Right"]


@pytest.mark.parametrize(
    ("protocol", "message"),
    [
        (Protocol(enrol=3), "Lower --enrol"),
        (Protocol(enrol=3, strangers=0.5), "Lower --enrol"),
        (Protocol(strangers=0.9), "no palm to enrol"),
        (Protocol(strangers=0.1), "no stranger"),
        (Protocol(merge=(("a", "z"),)), "'z'"),
    ],
)
def test_an_impossible_protocol_says_why(protocol, message):
    with pytest.raises(EvaluationError, match=message):
        split(listing("ab", sessions=1), protocol)
