"""El-Tarhouni, Boubchir, Elbendak and Bouridane (2017), on the PolyU multispectral palms."""

import statistics
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from palmary_models.arrays import Floats
from palmary_models.evaluation.entries import Entry
from palmary_models.evaluation.errors import EvaluationError
from palmary_models.evaluation.methods.pclbp_phog import PclbpPhog
from palmary_models.evaluation.methods.pcmlbp import Pcmlbp
from palmary_models.evaluation.methods.random_lda import Classes
from palmary_models.evaluation.metrics import Operation, measure
from palmary_models.evaluation.protocol import Capture, Protocol, Split, split
from palmary_models.evaluation.published import Features, compare, describe, read_rois
from palmary_models.evaluation.rates import Tradeoff
from palmary_models.evaluation.selection import bands_of
from palmary_models.evaluation.studies.study import Study
from palmary_models.evaluation.tables import Percentage, Row, Table
from palmary_models.evaluation.trial import Refusal
from palmary_models.evaluation.workers import Workers
from palmary_models.matching.ensemble import Recipe
from palmary_models.terms import Band, Input

Variant = PclbpPhog | Pcmlbp

BANDS = (Band.BLUE, Band.GREEN, Band.RED, Band.NIR)
PUBLISHED = {
    "I": {
        "PCLBP+PHOG": (99.40, 99.07, 99.60, 99.27),
        "PCMLBP": (98.90, 97.27, 98.74, 97.54),
        "DWT": (93.83, 93.50, 95.20, 94.60),
        "NFS": (97.30, 96.37, 97.97, 98.17),
        "CFKNNC": (98.83, 98.77, 98.00, 96.40),
        "TPTSR": (78.13, 98.02, 98.58, 98.34),
    },
    "II": {
        "PCLBP+PHOG": (99.17, 98.33, 99.34, 98.77),
        "PCMLBP": (97.99, 95.44, 97.67, 95.84),
        "RBF": (96.70, 96.50, 98.20, 98.40),
        "NFS": (95.10, 92.87, 95.40, 95.63),
    },
}
PROTOCOLS = {"I": Protocol(enrol=6, impostors=100), "II": Protocol(enrol=3, impostors=100)}
METHODS: dict[str, Variant] = {"PCLBP+PHOG": PclbpPhog(), "PCMLBP": Pcmlbp()}
SWEEP = {str(features): PclbpPhog(features=features) for features in range(50, 351, 50)}
ENSEMBLES: dict[str, Variant] = {
    f"{name}, {size}": replace(method, **change)
    for name, method in METHODS.items()
    for size, change in (
        ("one LDA on 250", {"members": 1}),
        ("ten LDAs on 250", {}),
        ("one LDA on all", {"members": 1, "features": 1280, "energy": 0.99}),
    )
}
_PLAIN = Pcmlbp(neighbours="nearest", border="skip", energy=0.99)
READINGS = {
    "plain": _PLAIN,
    "interpolated": replace(_PLAIN, neighbours="interpolated"),
    "zero border": replace(_PLAIN, border="zeros"),
    "square root": replace(_PLAIN, root=True),
    "all axes": replace(_PLAIN, energy=Pcmlbp.energy),
    "square": replace(_PLAIN, neighbours="square"),
    "all axes, zero border": Pcmlbp(neighbours="nearest"),
    "all axes, zero border, square": Pcmlbp(),
}


class _BandResults:
    """One band's experiments. Each descriptor is computed once, for all that use it."""

    def __init__(self, entries: Sequence[Entry], repeats: int, workers: Workers) -> None:
        self.rank1: dict[tuple[str, Variant], float] = {}
        self.rocs: dict[tuple[str, Variant], Operation] = {}
        self._repeats, self._workers = repeats, workers
        splits = {name: split(entries, protocol) for name, protocol in PROTOCOLS.items()}
        rois = read_rois(entries, Input.ROI, workers)
        for descriptor, variants in _experiments().items():
            features = describe(descriptor, rois, workers)
            self._rank("I", splits["I"], variants, features)
            if descriptor in METHODS.values():
                self._rank("II", splits["II"], [descriptor], features)
                self._roc("I", splits["I"], replace(descriptor, members=1), features)
                for name, each in splits.items():
                    self._roc(name, each, descriptor, features)

    def _rank(self, name: str, split: Split, variants: list[Variant], features: Features) -> None:
        classes = Classes([_stack(palm.enrolment, features) for palm in split.palms])
        probes = _stack(split.probes, features)

        def rank1(recipe: Recipe) -> float:
            scores = classes.discriminant(recipe, comparable=False)(probes)
            return 100 * float(np.mean(scores.argmax(axis=1) == split.truth))

        for variant in variants:
            repeats = [replace(variant, seed=seed) for seed in range(self._repeats)]
            self.rank1[name, variant] = statistics.mean(
                self._workers.map("Training", rank1, repeats)
            )

    def _roc(self, name: str, split: Split, variant: Variant, features: Features) -> None:
        if verification := measure(compare(variant, split, features), 0.001).verification:
            self.rocs[name, variant] = verification


def reproduce(entries: Sequence[Entry], repeats: int, workers: Workers) -> Study:
    if len({entry.palm for entry in entries}) < 2:
        raise EvaluationError("The study needs at least two palms.")
    present = bands_of(entries)
    bands = {
        band: _BandResults(
            [entry for entry in entries if entry.band == band],
            repeats,
            workers.within(f"{band}, band {number} of {len(present)}"),
        )
        for number, band in enumerate(present, start=1)
    }
    tables = [
        _comparison("Table 1. Protocol I: six shots enrolled", "I", bands),
        _comparison("Table 2. Protocol II: three shots enrolled", "II", bands),
        replace(
            _variants("Figure 6. PCLBP+PHOG, Protocol I", "Sampled features", SWEEP, bands),
            sweep=True,
        ),
        _variants("Figure 9. One LDA against the ensemble, Protocol I", "Method", ENSEMBLES, bands),
        _roc_table(bands),
        replace(
            _variants("Readings of PCMLBP, Protocol I", "Reading", READINGS, bands),
            note="Plain is the pixels nearest to the circle, no border, and 99% of the energy. "
            "The last row is the PCMLBP of the other tables; the paper speaks of a circle.",
        ),
    ]
    return Study(
        "El-Tarhouni et al. (2017)",
        f"Rank-1 in percent, averaged over {repeats} draw(s) of the sampled features, on "
        f"{len({entry.palm for entry in entries})} palms. The paper's figures, on the 500 palms "
        "of the PolyU multispectral set, are in brackets; it prints no values for its charts.",
        tables,
        _charts(bands),
    )


@cache
def _experiments() -> dict[Variant, list[Variant]]:
    """Group the variants of Protocol I by their descriptor, which is all but the recipe."""
    groups: dict[Variant, list[Variant]] = defaultdict(list)
    for variant in dict.fromkeys([*SWEEP.values(), *ENSEMBLES.values(), *READINGS.values()]):
        usual = type(variant)()
        groups[
            replace(variant, members=usual.members, features=usual.features, energy=usual.energy)
        ].append(variant)
    return groups


def _stack(captures: Sequence[Capture], features: Features) -> Floats:
    rows = [features[entry] for (entry,) in captures]
    for row in rows:
        if isinstance(row, Refusal):
            raise EvaluationError(f"The study cannot use {row.image.where}: {row.message}")
    return np.array(rows)


def _comparison(title: str, protocol: str, bands: Mapping[Band, _BandResults]) -> Table:
    rows: list[Row] = []
    for name, figures in PUBLISHED[protocol].items():
        published, method = dict(zip(BANDS, figures, strict=True)), METHODS.get(name)
        cells = [
            Percentage(results.rank1[protocol, method] if method else None, published.get(band))
            for band, results in bands.items()
        ]
        rows.append([name, *cells])
    return Table(
        title, ["Method", *bands], rows, "A dash marks a method that the paper only quotes."
    )


def _variants(
    title: str, column: str, variants: Mapping[str, Variant], bands: Mapping[Band, _BandResults]
) -> Table:
    rows: list[Row] = [
        [name, *(Percentage(results.rank1["I", variant]) for results in bands.values())]
        for name, variant in variants.items()
    ]
    return Table(title, [column, *bands], rows)


def _roc_table(bands: Mapping[Band, _BandResults]) -> Table:
    rows: list[Row] = []
    for name, method in METHODS.items():
        for protocol in PROTOCOLS:
            rocs = [results.rocs[protocol, method] for results in bands.values()]
            accepted = (Percentage(100 - 100 * roc.best[0].false_rejects.rate) for roc in rocs)
            rows.append([f"{name}, {protocol}: GAR at FAR 0.1%", *accepted])
            equal = (Percentage(100 * roc.scores.tradeoff.equal_error) for roc in rocs)
            rows.append([f"{name}, {protocol}: EER", *equal])
    note = "The first draw; each probe claims up to 100 other palms. --report draws the curves."
    return Table("Figures 7, 8, 10 and 11. ROC", ["Method, protocol", *bands], rows, note)


def _charts(bands: Mapping[Band, _BandResults]) -> dict[str, dict[str, Tradeoff]]:
    charts = {
        f"{name}, Protocol {protocol}": {
            str(band): results.rocs[protocol, method].scores.tradeoff
            for band, results in bands.items()
        }
        for protocol in PROTOCOLS
        for name, method in METHODS.items()
    }
    band = Band.RED if Band.RED in bands else next(iter(bands))
    for name, method in METHODS.items():
        lines = {"one LDA": replace(method, members=1), "ten LDAs": method}
        charts[f"{name}, Protocol I, {band}"] = {
            label: bands[band].rocs["I", variant].scores.tradeoff
            for label, variant in lines.items()
        }
    return charts
