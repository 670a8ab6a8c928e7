"""Ahmed (2015), on the IIT Delhi palms, which the thesis calls PolyU."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from palmary_models.evaluation.entries import Entry, natural
from palmary_models.evaluation.errors import EvaluationError
from palmary_models.evaluation.methods.block_lbp import BlockLbp
from palmary_models.evaluation.methods.haar import Haar
from palmary_models.evaluation.methods.interface import Method
from palmary_models.evaluation.methods.pca import Pca
from palmary_models.evaluation.methods.vote import Vote
from palmary_models.evaluation.protocol import Protocol, split
from palmary_models.evaluation.published import compare, features_of, read_rois
from palmary_models.evaluation.selection import of_hand
from palmary_models.evaluation.studies.study import Study
from palmary_models.evaluation.tables import Percentage, Table
from palmary_models.evaluation.workers import Workers
from palmary_models.terms import Hand, Input

PROTOCOL = Protocol(enrol=2, probes=2)
HANDS = (Hand.LEFT, Hand.RIGHT)

# Each row is the thesis's rank-1 for the left hands and for the right.
PCA = {
    100: (74.00, 73.00),
    150: (78.66, 76.66),
    200: (79.00, 75.00),
    250: (78.00, 70.00),
    300: (76.33, 72.33),
    350: (74.85, 74.28),
    400: (75.75, 74.00),
    450: (74.88, 73.33),
}
HAAR = {
    "Table 4.3. Haar, nearest neighbour": {
        "CA": (75.74, 74.25),
        "CH": (6.38, 1.27),
        "CV": (10.00, 3.40),
        "CD": (0.85, 0.42),
    },
    "Table 4.4. Haar, Hamming distance": {
        "CA": (51.48, 52.76),
        "CH": (0.42, 1.27),
        "CV": (1.27, 4.46),
        "CD": (1.06, 0.63),
    },
    "Tables 4.5 and 4.6. Haar, two sub-bands": {
        "CA+CH": (71.91, 73.19),
        "CA+CV": (71.27, 72.76),
        "CA+CD": (73.19, 73.61),
    },
    "Tables 4.7 and 4.8. Haar, two levels": {
        "CA+CCA": (76.38, 75.53),
        "CH+CCA": (42.12, 45.95),
        "CV+CCA": (49.57, 53.82),
        "CD+CCA": (44.82, 45.74),
    },
    "Tables 4.9 and 4.10. Haar, three levels": {
        "CA+CCA+CCCA": (76.59, 75.53),
        "CA+CCA+CCCH": (76.17, 75.10),
        "CA+CCA+CCCV": (75.74, 74.23),
        "CA+CCA+CCCD": (76.17, 74.68),
    },
}
LBP = {
    4: (73.19, 74.04),
    5: (76.17, 77.87),
    6: (78.51, 80.85),
    7: (81.27, 82.53),
    8: (82.97, 83.40),
    9: (80.85, 82.12),
    10: (79.78, 82.12),
    11: (81.91, 81.48),
    12: (80.63, 81.70),
}


class _Row(NamedTuple):
    label: str
    method: Method
    published: tuple[float, float]
    palms: int | None = None  # all by default


def _experiments() -> dict[tuple[str, str], list[_Row]]:
    """The rows of each table, by its title and the name of its first column."""
    return {
        ("Tables 4.1 and 4.2. PCA", "Enrolled images"): [
            *(_Row(str(images), Pca(), figures, images // 2) for images, figures in PCA.items()),
            _Row("all", Pca(), (75.10, 74.46)),
        ],
        **{
            (title, "Sub-bands"): [
                _Row(name, Haar(name, "hamming" if "Hamming" in title else "euclidean"), figures)
                for name, figures in rows.items()
            ]
            for title, rows in HAAR.items()
        },
        ("Table 4.11. Uniform LBP", "Blocks"): [
            _Row(f"{side} x {side}", BlockLbp(side), figures) for side, figures in LBP.items()
        ],
        ("Section 4.6. Majority vote", "Voters"): [_Row("PCA, Haar, LBP", Vote(), (75.95, 77.44))],
    }


def reproduce(entries: Sequence[Entry], workers: Workers) -> Study:
    experiments = _experiments()
    rows = [row for table in experiments.values() for row in table]
    palms = {hand: _complete_palms(of_hand(entries, hand)) for hand in HANDS}
    rank1 = [_run(rows, palms[hand], workers.within(f"{hand} hands")) for hand in HANDS]
    figures = {
        row: [
            Percentage(hand[row], paper) for hand, paper in zip(rank1, row.published, strict=True)
        ]
        for row in rows
    }
    lefts, rights = map(len, palms.values())
    return Study(
        "Ahmed (2015)",
        f"Rank-1 in percent on {lefts} left and {rights} right hands, "
        "each with two shots enrolled and the next two as probes. The thesis's figures, on 235 "
        "of each from the IIT Delhi set, are in brackets. A dash means too few palms.",
        [
            Table(
                title,
                [column, *HANDS],
                [[row.label, *figures[row]] for row in table],
                sweep=column in {"Enrolled images", "Blocks"},
            )
            for (title, column), table in experiments.items()
        ],
    )


def _complete_palms(entries: Sequence[Entry]) -> list[list[Entry]]:
    """Group the images by palm, and leave out the palms that have fewer than four."""
    palms: dict[str, list[Entry]] = defaultdict(list)
    for entry in sorted(entries, key=lambda entry: natural(entry.palm)):
        palms[entry.palm].append(entry)
    if not (complete := [images for images in palms.values() if len(images) >= 4]):
        raise EvaluationError("The study needs palms of each hand with four images.")
    return complete


def _run(
    rows: Sequence[_Row], palms: Sequence[Sequence[Entry]], workers: Workers
) -> dict[_Row, float | None]:
    rois = read_rois(split(list(chain(*palms)), PROTOCOL).entries, Input.ROI, workers)

    def rank1(row: _Row) -> float | None:
        if row.palms and row.palms > len(palms):
            return None
        chosen = split(list(chain(*palms[: row.palms])), PROTOCOL)
        features = {entry: features_of(row.method, rois[entry]) for entry in chosen.entries}
        return 100 * float(compare(row.method, chosen, features).own[:, 0].mean())

    return dict(zip(rows, workers.map("Comparing", rank1, rows), strict=True))
