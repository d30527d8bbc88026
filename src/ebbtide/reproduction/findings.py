"""What reproducing one paper gives."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

from ebbtide.reports.page import Badge, Block, Section, Table

Verdict = Literal["holds", "partly", "fails", "untested"]

BADGES = {
    "holds": Badge("holds", "good"),
    "partly": Badge("partly", "mixed"),
    "fails": Badge("does not hold", "bad"),
    "untested": Badge("not tested", "plain"),
}


@dataclass(frozen=True)
class Claim:
    """Something a paper states, with its figure, ours, and a verdict that is computed from ours."""

    claim: str
    paper: str
    ours: str
    verdict: Verdict


def judge(holds: object, *, partly: object = False) -> Verdict:
    """Give a verdict from whether a claim is true as stated, or else in a weaker form."""
    return "holds" if holds else "partly" if partly else "fails"


@dataclass(frozen=True)
class Findings:
    """One piece of a reproduction: its claims, the numbers behind them by name, and what the report shows of it."""

    claims: Sequence[Claim]
    numbers: Mapping[str, Any]
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Paper:
    """A paper, reproduced."""

    title: str
    introduction: str
    pieces: Sequence[Findings]

    @property
    def claims(self) -> list[Claim]:
        """The claims of all its pieces."""
        return [claim for piece in self.pieces for claim in piece.claims]

    def to_dict(self) -> dict[str, Any]:
        """Return the claims and numbers as plain data."""
        numbers = {name: value for piece in self.pieces for name, value in piece.numbers.items()}
        return {"claims": [asdict(claim) for claim in self.claims], **numbers}

    def section(self) -> Section:
        """Lay out its part of the report."""
        rows: list[list[str | Badge]] = [[row.claim, row.paper, row.ours, BADGES[row.verdict]] for row in self.claims]
        claims = Table(("Claim", "The paper", "Ours", "Verdict"), rows, text_columns=4)
        return Section(
            self.title, [self.introduction, claims, *(block for piece in self.pieces for block in piece.blocks)]
        )
