"""The report's charts, each as the text of an SVG image."""

import io
from collections.abc import Mapping, Sequence

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter

from palmary_models.evaluation.metrics import Operation
from palmary_models.evaluation.rates import Tradeoff
from palmary_models.evaluation.tables import Percentage, Table

GENUINE, IMPOSTOR, INK = "#0072b2", "#d55e00", "#333b44"
_COLOURS = {"blue": "#0072b2", "green": "#009e73", "red": "#d55e00", "nir": "#6b5b95"}
_PERCENT = FuncFormatter(lambda share, _: f"{round(100 * share, 6):g}%")


def cmc(shares: Sequence[float]) -> str:
    axes = _axes("Rank", "Own palm found")
    axes.plot(range(1, len(shares) + 1), shares, "o-", color=GENUINE, clip_on=False, zorder=3)
    axes.set_ylim(max(0, min(0.99, 1 - 1.3 * (1 - shares[0]))), 1)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_formatter(_PERCENT)
    return _svg(axes)


def det(operation: Operation, rejects: str, accepts: str) -> str:
    axes, scores = _axes(accepts, rejects), operation.scores
    axes.step(*_steps(scores.tradeoff), where="post", color=GENUINE, lw=2, clip_on=False, zorder=3)
    if (default := operation.default) and default.false_accepts:
        point = default.false_accepts.rate, default.false_rejects.rate
        axes.plot(*point, "o", color=IMPOSTOR, label="default threshold", clip_on=False, zorder=4)
        axes.legend(frameon=False)
    # Logarithmic down to one error and then linear, so that no error at all has a place.
    axes.set_xscale("symlog", linthresh=_decade(len(scores.impostor)), linscale=0.5)
    axes.set_yscale("symlog", linthresh=_decade(len(scores.genuine)), linscale=0.5)
    axes.set(xlim=(0, 1), ylim=(0, 1))
    axes.xaxis.set_major_formatter(_PERCENT)
    axes.yaxis.set_major_formatter(_PERCENT)
    return _svg(axes)


def distributions(operation: Operation, impostors: str) -> str:
    axes, scores = _axes("Score", "Count"), operation.scores
    genuine, impostor = (each[np.isfinite(each)] for each in (scores.genuine, scores.impostor))
    bins = np.histogram_bin_edges(np.concatenate([genuine, impostor]), 60)
    for values, label, colour in ((genuine, "genuine", GENUINE), (impostor, impostors, IMPOSTOR)):
        axes.stairs(*np.histogram(values, bins), fill=True, alpha=0.75, color=colour, label=label)
    if operation.default:
        axes.axvline(operation.default.threshold, color=INK, label="default threshold")
    axes.axvline(operation.best[0].threshold, color=INK, linestyle=":", label="best threshold")
    axes.set(yscale="log", ylim=(0.6, None))
    axes.yaxis.set_major_formatter("{x:,.0f}")
    axes.yaxis.set_minor_formatter(NullFormatter())
    axes.legend(frameon=False, ncols=2, loc="lower center", bbox_to_anchor=(0.5, 1))
    return _svg(axes)


def roc(lines: Mapping[str, Tradeoff]) -> str:
    axes = _axes("FAR", "GAR")
    for label, line in lines.items():
        accepts, rejects = _steps(line)
        axes.step(accepts, 1 - rejects, where="post", label=label, color=_COLOURS.get(label))
    axes.set_xscale("symlog", linthresh=1e-4, linscale=0.5)
    axes.set(xlim=(0, 1), ylim=(None, 1.005))
    axes.xaxis.set_major_formatter(_PERCENT)
    axes.yaxis.set_major_formatter(_PERCENT)
    axes.legend(frameon=False, loc="lower right")
    return _svg(axes)


def sweep(table: Table) -> str:
    """Draw each column of a table against its first. Published figures are dotted."""
    axes = _axes(table.columns[0], "Rank-1, %")
    labels = [str(row[0]).replace(" x ", "x") for row in table.rows]
    for column, name in enumerate(table.columns[1:], start=1):
        cells = [cell for row in table.rows if isinstance(cell := row[column], Percentage)]
        measured, published = np.array([[c.measured, c.published] for c in cells], float).T
        (line,) = axes.plot(labels, measured, "o-", label=name, color=_COLOURS.get(name), ms=4)
        if np.isfinite(published).any():
            axes.plot(labels, published, ":", label=f"{name}, published", color=line.get_color())
    axes.tick_params("x", labelsize=8)
    axes.legend(frameon=False, ncols=2, loc="lower center", bbox_to_anchor=(0.5, 1))
    return _svg(axes)


def _steps(tradeoff: Tradeoff) -> tuple[np.ndarray, np.ndarray]:
    corners = tradeoff.corners(400)
    accepts, rejects = np.array([(1, corners[0][1]), *corners][::-1]).T
    return accepts, rejects


def _decade(trials: int) -> float:
    return float(10 ** -max(1, np.ceil(np.log10(trials))))


def _axes(across: str, up: str) -> Axes:
    axes = Figure((5.2, 3.5), layout="constrained").subplots()
    axes.set(xlabel=across, ylabel=up, axisbelow=True)
    axes.grid(color="#e4e7eb")
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _svg(axes: Axes) -> str:
    figure, text = axes.get_figure(root=True), io.StringIO()
    assert figure is not None
    with matplotlib.rc_context({"svg.hashsalt": "palmary"}):  # The same result, the same page.
        figure.savefig(text, format="svg", metadata={"Date": None})
    return text.getvalue()
