"""Compiles or loads every kernel, so that no request has to wait for it."""

from palmary_models.imaging.quality import Purpose
from palmary_models.imaging.reading import read_capture
from palmary_models.matching.gallery import Gallery, Palm
from palmary_models.matching.probe import Probe
from palmary_models.matching.search import identify
from palmary_models.synthetic.palms import synthetic_png
from palmary_models.terms import Band, Input


def warm_up() -> None:
    enrolled, stranger = (
        Probe(read_capture({Band.WHITE: synthetic_png(palm)}, Input.AUTO, Purpose.IDENTIFY))
        for palm in (1, 2)
    )
    gallery = Gallery()
    gallery.put([Palm(0, 0, {Band.WHITE: enrolled.templates()})])
    for probe in (enrolled, stranger):
        identify(gallery, probe, top=1)
