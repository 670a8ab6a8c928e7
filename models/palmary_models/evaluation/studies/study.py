"""What reproducing a study yields."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field

from palmary_models.evaluation.rates import Tradeoff
from palmary_models.evaluation.tables import Table


@dataclass(frozen=True)
class Study:
    title: str
    summary: str
    tables: Sequence[Table]
    rocs: Mapping[str, Mapping[str, Tradeoff]] = field(default_factory=dict)  # by chart and line

    def as_json(self) -> dict[str, object]:
        return {"study": self.title, "tables": [asdict(table) for table in self.tables]}
